// A child process and its descendants, which share a Unix process group and are stopped together.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { PipedProcess } from "./piped-spawn.js";
import type { Reaper } from "./reaper.js";

const LEFTOVER_POLL_MS = 100;

export type ExitStatus =
  | { readonly code: number }
  | { readonly signal: NodeJS.Signals }
  | { readonly startError: Error };

export class ProcessTree {
  readonly head: ChildProcess;
  /** Settles once the head has exited and what it wrote has been read. */
  readonly exited: Promise<ExitStatus>;
  /** Settles once what the head left running has gone too. */
  readonly gone: Promise<void>;
  readonly #pipes: readonly Readable[];
  readonly #pipesClosed: Promise<unknown>;
  readonly #graceMs: number;
  readonly #signalsSent = new Set<NodeJS.Signals>();
  #killTimer: NodeJS.Timeout | undefined;
  #isGone = false;

  /** `graceMs` is how long the group gets between being asked to end and being killed. */
  constructor({ child, stdout, stderr }: PipedProcess, graceMs: number, reaper: Reaper) {
    const unwatch = child.pid === undefined ? undefined : reaper.watch(child.pid);
    this.head = child;
    this.#graceMs = graceMs;
    this.#pipes = [stdout, stderr];
    this.#pipesClosed = Promise.allSettled(this.#pipes.map((pipe) => once(pipe, "close")));
    this.exited = this.#awaitExit();
    this.gone = this.exited.then(() => this.#endLeftovers()).then(unwatch);
  }

  wasSent(signal: NodeJS.Signals): boolean {
    return this.#signalsSent.has(signal);
  }

  /** Asks the whole group to end, once, and kills it after the grace period. */
  stop(signal: NodeJS.Signals): void {
    if (this.#isGone || (this.#killTimer && signal !== "SIGKILL")) return;
    this.#signalsSent.add(signal);
    this.#signalGroup(signal);
    // A frozen process would not see the signal until its grace period was over.
    this.#signalGroup("SIGCONT");
    this.#killTimer ??= setTimeout(() => this.stop("SIGKILL"), this.#graceMs);
  }

  async #awaitExit(): Promise<ExitStatus> {
    const status = await new Promise<ExitStatus>((resolve) => {
      this.head.on("error", (startError) => resolve({ startError }));
      this.head.once("exit", (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }));
    });
    for (const pipe of this.#pipes) pipe.resume();
    await this.#pipesCloseSoon();
    return status;
  }

  /** The pipes stay open for as long as a descendant holds them. */
  async #endLeftovers(): Promise<void> {
    while (this.#pipes.some((pipe) => !pipe.destroyed)) {
      const isOnlyHeldByDaemon = this.wasSent("SIGKILL") || !this.#signalGroup(0);
      this.stop("SIGTERM");
      await this.#pipesCloseSoon();
      if (isOnlyHeldByDaemon) for (const pipe of this.#pipes) pipe.destroy();
    }
    await this.#pipesClosed;
    this.#signalGroup("SIGKILL");
    clearTimeout(this.#killTimer);
    this.#isGone = true;
  }

  /** The immediate lets waiting data be read first, however late the timer was. */
  #pipesCloseSoon(): Promise<unknown> {
    const pause = sleep(LEFTOVER_POLL_MS, undefined, { ref: false }).then(() => setImmediate());
    return Promise.race([this.#pipesClosed, pause]);
  }

  /** Signals the process group, and tells whether it still has a process. */
  #signalGroup(signal: NodeJS.Signals | 0): boolean {
    try {
      return this.head.pid !== undefined && process.kill(-this.head.pid, signal);
    } catch {
      return false;
    }
  }
}
