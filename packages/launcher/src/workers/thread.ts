// Runs a worker as a thread of this process. thread-setup.ts is the other side.
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { inspect } from "node:util";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { Deadline } from "@rankwise/store/runtime";
import type { ThreadCommand } from "../job/config.js";
import { say } from "../output/console.js";
import type { ExitStatus, Runner } from "./runner.js";
import type { ThreadData, ThreadMessage } from "./thread-setup.js";

/** How long a stopped thread is waited for. Node cannot end one while it is in a native call. */
const TERMINATE_WAIT_MS = 5_000;

export class Thread implements Runner {
  readonly name: string;
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  hasExited = false;
  readonly exited: Promise<ExitStatus>;
  readonly gone: Promise<void>;
  readonly #command: ThreadCommand;
  readonly #rank: number;
  readonly #thread: Worker;
  readonly #channel = new MessageChannel();
  readonly #unreadBytes = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  #endBy: Deadline | undefined;
  #settle!: (code: number) => void;

  constructor(command: ThreadCommand, rank: number, env: NodeJS.ProcessEnv) {
    const { script, tsx, data } = command;
    const { port1, port2: port } = this.#channel;
    this.#command = command;
    this.#rank = rank;
    // Not the option `env`, with which Node refuses a NODE_OPTIONS that has flags for the whole process.
    this.#thread = new Worker(script, {
      workerData: { env, tsx, data, port, unreadBytes: this.#unreadBytes } satisfies ThreadData,
      transferList: [port],
      execArgv: [],
      stdout: true,
      stderr: true,
    });
    this.name = `thread ${this.#thread.threadId}`;
    port1.on("message", (message: ThreadMessage) => this.#receive(message));
    // Node's own streams carry only what NODE_OPTIONS has preloaded.
    for (const name of ["stdout", "stderr"] as const)
      this.#thread[name].on("data", (bytes: Buffer) => this[name].write(bytes));
    // A process would have printed this itself.
    this.#thread.on("error", (error) => this.stderr.write(`${inspect(error)}\n`));
    this.exited = this.#awaitExit();
    this.gone = this.exited.then(() => {});
  }

  stop(): void {
    if (this.hasExited || this.#endBy) return;
    void this.#thread.terminate();
    this.#endBy = new Deadline(TERMINATE_WAIT_MS, () => {
      say(`rank ${this.#rank} is in a native call, and its thread will end only once that returns`);
      this.#thread.unref();
      this.#settle(1);
    });
  }

  #receive(message: ThreadMessage): void {
    if (!("stream" in message)) return this.#command.onReply(this.#rank, message.reply);
    this[message.stream].write(message.bytes, () => {
      Atomics.sub(this.#unreadBytes, 0, message.bytes.length);
      Atomics.notify(this.#unreadBytes, 0);
    });
  }

  async #awaitExit(): Promise<ExitStatus> {
    const code = await new Promise<number>((resolve) => {
      this.#settle = resolve;
      this.#thread.once("exit", resolve);
    });
    this.hasExited = true;
    this.#endBy?.cancel();
    const { port1 } = this.#channel;
    for (let next; (next = receiveMessageOnPort(port1));)
      this.#receive(next.message as ThreadMessage);
    port1.close();
    await Promise.all([this.stdout, this.stderr].map((stream) => finished(stream.end().resume())));
    return { code };
  }
}
