// A child process and its descendants, which share a Unix process group and are stopped together.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "@rankwise/store/runtime";
import type { PipedProcess } from "./piped-spawn.js";
import type { Reaper } from "./reaper.js";
import type { ExitStatus, Runner } from "./runner.js";

const LEFTOVER_POLL_MS = 100;

export class ProcessTree implements Runner {
  readonly head: ChildProcess;
  readonly name: string | undefined;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles once the head has exited and what it wrote has been read. */
  readonly exited: Promise<ExitStatus>;
  /** Settles once what the head left running has gone too. */
  readonly gone: Promise<void>;
  readonly #pipes: readonly Readable[];
  readonly #pipesClosed: Promise<unknown>;
  readonly #graceMs: number;
  readonly #signalsSent = new Set<NodeJS.Signals>();
  #killBy: Deadline | undefined;
  #isGone = false;

  /** `graceMs` is how long the group gets between being asked to end and being killed. */
  constructor({ child, stdout, stderr }: PipedProcess, graceMs: number, reaper: Reaper) {
    const unwatch = child.pid === undefined ? undefined : reaper.watch(child.pid);
    this.head = child;
    this.name = child.pid === undefined ? undefined : `pid ${child.pid}`;
    this.stdout = stdout;
    this.stderr = stderr;
    this.#graceMs = graceMs;
    this.#pipes = [stdout, stderr];
    this.#pipesClosed = Promise.allSettled(this.#pipes.map((pipe) => once(pipe, "close")));
    this.exited = this.#awaitExit();
    this.gone = this.exited.then(() => this.#endLeftovers()).then(unwatch);
  }

  get hasExited(): boolean {
    return this.head.exitCode !== null || this.head.signalCode !== null;
  }

  wasSent(signal: NodeJS.Signals): boolean {
    return this.#signalsSent.has(signal);
  }

  /** Asks the whole group to end, once, and kills it after the grace period. */
  stop(signal: NodeJS.Signals): void {
    if (this.#isGone || (this.#killBy && signal !== "SIGKILL")) return;
    this.#signalsSent.add(signal);
    this.#signalGroup(signal);
    // A frozen process would not see the signal until its grace period was over.
    this.#signalGroup("SIGCONT");
    this.#killBy ??= new Deadline(this.#graceMs, () => this.stop("SIGKILL"));
  }

  /** Suspends the whole group, or lets it continue. */
  setSuspended(isSuspended: boolean): void {
    // Not SIGTSTP, which has no effect on a group in a session of its own.
    if (!this.#isGone) this.#signalGroup(isSuspended ? "SIGSTOP" : "SIGCONT");
  }

  /** Signals all below the head, as far as /proc shows them. */
  signalDescendants(signal: NodeJS.Signals): void {
    for (const pid of descendantsOf(this.head.pid!)) trySignal(pid, signal);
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
    this.#killBy?.cancel();
    this.#isGone = true;
  }

  /** The immediate lets waiting data be read first, however late the timer was. */
  #pipesCloseSoon(): Promise<unknown> {
    const pause = sleep(LEFTOVER_POLL_MS, undefined, { ref: false }).then(() => setImmediate());
    return Promise.race([this.#pipesClosed, pause]);
  }

  /** Signals the process group, and tells whether it still has a process. */
  #signalGroup(signal: NodeJS.Signals | 0): boolean {
    return this.head.pid !== undefined && trySignal(-this.head.pid, signal);
  }
}

function trySignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

function descendantsOf(pid: number): number[] {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.map(Number).flatMap((child) => [child, ...descendantsOf(child)]);
  } catch {
    return [];
  }
}
