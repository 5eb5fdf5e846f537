// The calling thread's handle on its world's control thread.
import { MessageChannel, Worker, receiveMessageOnPort } from "node:worker_threads";
import type { MessagePort } from "node:worker_threads";
import type {
  Address,
  ControlData,
  ControlEvent,
  ControlSettings,
  GroupEvent,
  GroupRequest,
  GroupSetup,
  Request,
} from "./messages.js";

export class Control {
  /** Resolves to the port that the thread listens on. */
  readonly listening: Promise<number>;
  /** Resolves once the thread is gone. */
  readonly exited: Promise<void>;
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #listeners = new Map<bigint, (event: GroupEvent) => void>();
  #awaiting!: { resolve(port: number): void; reject(error: Error): void };

  constructor(settings: ControlSettings) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1.on("message", (event: ControlEvent) => this.#dispatch(event));
    this.#port.unref();
    this.#worker = new Worker(new URL("./thread.js", import.meta.url), {
      workerData: { settings, port: port2 } satisfies ControlData,
      transferList: [port2],
      // The program's own flags, such as --input-type or --inspect-brk, are not meant for it.
      execArgv: [],
    });
    this.#worker.on("error", (error: Error) => this.#awaiting.reject(error));
    this.exited = new Promise((resolve) => this.#worker.once("exit", () => resolve()));
    this.listening = this.#answer();
  }

  /** From then on, the thread no longer keeps the process alive. */
  async connect(addresses: readonly Address[]): Promise<void> {
    this.#post({ kind: "connect", addresses });
    await this.#answer();
    this.#worker.unref();
  }

  open(setup: GroupSetup, listener: (event: GroupEvent) => void): void {
    this.#listeners.set(setup.id, listener);
    this.#post({ kind: "open", setup });
  }

  request(group: bigint, request: GroupRequest): void {
    this.#post({ ...request, group });
  }

  /** Hands over the events that have come, without a turn of the event loop. */
  drain(): void {
    for (let next; (next = receiveMessageOnPort(this.#port));) {
      this.#dispatch(next.message as ControlEvent);
    }
  }

  /** Takes a closed group off the list. After the last one, it resolves once the thread is gone. */
  async forget(group: bigint): Promise<void> {
    this.#listeners.delete(group);
    if (this.#listeners.size === 0) await this.terminate();
  }

  async terminate(): Promise<void> {
    this.#worker.ref();
    void this.#worker.terminate();
    await this.exited;
    this.#port.close();
  }

  #post(request: Request): void {
    this.#port.postMessage(request);
  }

  #answer(): Promise<number> {
    return new Promise((resolve, reject) => (this.#awaiting = { resolve, reject }));
  }

  #dispatch(event: ControlEvent): void {
    if (event.kind === "ready") this.#awaiting.resolve(event.port);
    else if (event.kind === "broken") this.#awaiting.reject(new Error(event.reason));
    else this.#listeners.get(event.group)?.(event);
  }
}
