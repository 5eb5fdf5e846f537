// Watches a running worker: the events that it writes for its launcher, and whether it is frozen.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { FREEZE_POLL_MS, type WorkerEvent } from "../cluster/protocol.js";

const EVENT_POLL_MS = 50;

export class WorkerMonitor {
  readonly #descriptor: number;
  readonly #report: (event: WorkerEvent) => void;
  #timers: NodeJS.Timeout[] = [];
  #pid: number | undefined;
  #partialLine = "";
  #hasJoined = false;
  #isFrozen = false;

  /** The worker appends its events to `eventFile`, in the format that docs/launching.md gives. */
  constructor(eventFile: string, report: (event: WorkerEvent) => void) {
    this.#descriptor = openSync(eventFile, "a+");
    this.#report = report;
  }

  start(pid: number | undefined): void {
    this.#pid = pid;
    this.#timers = [
      setInterval(() => this.#readEvents(), EVENT_POLL_MS),
      setInterval(() => this.isFrozen(), FREEZE_POLL_MS),
    ];
  }

  /** Looks afresh, and reports what is new. */
  hasJoined(): boolean {
    this.#readEvents();
    return this.#hasJoined;
  }

  /** Looks afresh, and reports a change. */
  isFrozen(): boolean {
    const isFrozen = this.#pid !== undefined && isStoppedBySignal(this.#pid);
    if (isFrozen !== this.#isFrozen) this.#report({ type: isFrozen ? "frozen" : "resumed" });
    this.#isFrozen = isFrozen;
    return isFrozen;
  }

  /** Reports the last events of a worker that has exited. */
  close(): void {
    for (const timer of this.#timers) clearInterval(timer);
    this.#readEvents();
    closeSync(this.#descriptor);
  }

  #readEvents(): void {
    const lines = (this.#partialLine + readFileSync(this.#descriptor, "latin1")).split("\n");
    this.#partialLine = lines.pop()!;
    for (const event of lines.flatMap((line) => parseEvent(line) ?? [])) {
      this.#hasJoined ||= event.type === "joined";
      this.#report(event);
    }
  }
}

/** Skips a line that it does not understand, which a newer @rankwise/core may write. */
function parseEvent(line: string): WorkerEvent | undefined {
  try {
    const { event, member, lost, expelled } = JSON.parse(line) as Record<string, unknown>;
    if (event === "joined" && typeof member === "string") return { type: event, member };
    if (event !== "shrunk" || !Array.isArray(lost) || !Array.isArray(expelled)) return undefined;
    return { type: event, lost: lost.map(String), expelled: expelled.map(String) };
  } catch {
    return undefined;
  }
}

/** Linux shows a process that a debugger holds as `t`, which does not count. */
export function isStoppedBySignal(pid: number): boolean {
  try {
    if (process.platform === "linux")
      return /\) T [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return /^T(?!.*X)/.test(spawnSync("ps", ["-o", "state=", "-p", `${pid}`]).stdout.toString());
  } catch {
    return false;
  }
}
