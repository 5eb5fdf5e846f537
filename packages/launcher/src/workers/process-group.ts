// A child process at the head of a process group of its own, which ends only when the group has.
import { spawn, type ChildProcessByStdio } from "node:child_process";
import type { Readable } from "node:stream";
import type { Reaper } from "./reaper.js";

const LEFTOVER_POLL_MS = 100;

export type ExitStatus =
  | { readonly code: number }
  | { readonly signal: NodeJS.Signals }
  | { readonly startError: Error };

export interface ProcessOptions {
  readonly env: NodeJS.ProcessEnv;
  /** How long the group gets between being asked to end and being killed. */
  readonly graceMs: number;
  readonly reaper: Reaper;
}

export class ProcessGroup {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  /** Settles once the head has exited and what it wrote has been read. */
  readonly exited: Promise<ExitStatus>;
  /** Settles once what the head left running has gone too. */
  readonly gone: Promise<void>;
  readonly #graceMs: number;
  readonly #signalsSent = new Set<NodeJS.Signals>();
  #killTimer: NodeJS.Timeout | undefined;
  #killed = false;
  #isGone = false;

  constructor(program: string, args: readonly string[], { env, graceMs, reaper }: ProcessOptions) {
    const child = spawn(program, args, { env, detached: true, stdio: ["inherit", "pipe", "pipe"] });
    if (child.pid !== undefined) reaper.watch(child.pid);
    this.child = child;
    this.#graceMs = graceMs;

    let poll: NodeJS.Timeout | undefined;
    this.exited = new Promise((resolve) => {
      child.once("error", (startError) => resolve({ startError }));
      child.once("exit", (code, signal) => {
        const settle = () => resolve(signal ? { signal } : { code: code ?? 0 });
        child.once("close", settle);
        // The pipes stay open while a descendant holds them. The immediate lets them be read first.
        const check = () => {
          settle();
          this.#endLeftovers();
        };
        poll = setInterval(() => setImmediate(check), LEFTOVER_POLL_MS);
      });
    });
    this.gone = new Promise((resolve) => {
      child.once("close", () => {
        clearInterval(poll);
        clearTimeout(this.#killTimer);
        this.#signalGroup("SIGKILL");
        this.#isGone = true;
        if (child.pid !== undefined) reaper.forget(child.pid);
        resolve();
      });
    });
  }

  get hasExited(): boolean {
    return this.child.exitCode !== null || this.child.signalCode !== null;
  }

  wasSent(signal: NodeJS.Signals): boolean {
    return this.#signalsSent.has(signal);
  }

  /** Asks the whole group to end, once, and kills it after the grace period. */
  stop(signal: NodeJS.Signals): void {
    if (this.#isGone || (this.#killTimer && signal !== "SIGKILL")) return;
    if (!this.hasExited) this.#signalsSent.add(signal);
    this.#signalGroup(signal);
    this.#killTimer ??= setTimeout(() => this.stop("SIGKILL"), this.#graceMs);
    this.#killed ||= signal === "SIGKILL";
  }

  #endLeftovers(): void {
    if (!this.#killed && this.#signalGroup(0)) return this.stop("SIGTERM");
    // Only a daemon can hold the pipes now, and the job does not wait for one.
    this.child.stdout.destroy();
    this.child.stderr.destroy();
  }

  /** Gives whether the group still has a process. */
  #signalGroup(signal: NodeJS.Signals | 0): boolean {
    if (this.child.pid === undefined || this.#isGone) return false;
    try {
      return process.kill(-this.child.pid, signal);
    } catch {
      return false;
    }
  }
}
