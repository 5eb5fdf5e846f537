// Follows the workers of a job that outlives its losses: which of them are at work, which will never
// end by themselves and must be killed, and whether the job has succeeded.
import { Deadline } from "@rankwise/store/runtime";
import type { JobConfig } from "../job/config.js";
import { rootCause, type Failure } from "../job/failure.js";
import { FREEZE_POLL_MS, type KillReason, type NodeHandle, type WorkerReport } from "./protocol.js";

/** A freeze is found by polling, so its report may follow that of an exit which came after it. */
const FREEZE_REPORT_LAG_MS = 2 * FREEZE_POLL_MS;

interface WorkerState {
  readonly handle: NodeHandle;
  readonly localRank: number;
  /** Whether it is a newcomer that no group has let in yet. */
  isWaiting: boolean;
  /** Its id in the group that it joined last. */
  member?: string;
  freeze?: { readonly since: number; readonly limit: Deadline; isTooLong: boolean } | undefined;
  failure?: Failure;
}

export class Supervisor {
  readonly #config: JobConfig;
  readonly #running = new Set<WorkerState>();
  /** Those that failed after they were at work. */
  readonly #failed: WorkerState[] = [];
  /** The members that a group went on without, and those of them that were not proven dead. */
  readonly #lost = new Set<string | undefined>();
  readonly #expelled = new Set<string | undefined>();
  #hasGroup = false;
  #hasSuccess = false;
  /** When a worker last ended without being killed, as one does that gives up on a frozen peer. */
  #lastExitAt = -Infinity;

  constructor(config: JobConfig) {
    this.#config = config;
  }

  /** Whether any worker has been in a group. */
  get hasGroup(): boolean {
    return this.#hasGroup;
  }

  /** Whether any worker may yet finish the job, or let a newcomer in. */
  get isAtWork(): boolean {
    return [...this.#running].some((worker) => !this.#reasonToKill(worker));
  }

  add(handle: NodeHandle, localRanks: readonly number[], isWaiting: boolean): void {
    for (const localRank of localRanks) this.#running.add({ handle, localRank, isWaiting });
  }

  isWaiting(handle: NodeHandle, localRank: number): boolean {
    return this.#find(handle, localRank)?.isWaiting ?? false;
  }

  receive(handle: NodeHandle, report: WorkerReport): void {
    const worker = this.#find(handle, report.localRank);
    if (!worker) return;
    switch (report.type) {
      case "joined":
        worker.member = report.member;
        worker.isWaiting = false;
        this.#hasGroup = true;
        break;
      case "shrunk":
        for (const member of report.lost) this.#lost.add(member);
        for (const member of report.expelled) this.#expelled.add(member);
        break;
      case "frozen":
        this.#noteFreeze(worker);
        break;
      case "resumed":
        worker.freeze?.limit.cancel();
        worker.freeze = undefined;
        break;
      case "success":
        this.#noteExit(worker);
        break;
      case "failure":
        this.#noteExit(worker, report.failure);
    }
    this.#killStuckWorkers();
  }

  /** The node's workers are lost with it. */
  remove(handle: NodeHandle, failure: Failure): void {
    for (const worker of this.#running) {
      if (worker.handle === handle) this.#noteExit(worker, failure);
    }
    this.#killStuckWorkers();
  }

  /** The workers of other nodes may have ended, unseen from here. */
  noteIsolation(): void {
    this.#lastExitAt = performance.now();
    this.#killStuckWorkers();
  }

  /**
   * What fails the job, once all its workers have ended. The losses are the first failure, any death
   * by a signal or with a node, and any that the group went on without. Another is a survivor's.
   */
  failure(): Failure | undefined {
    const failuresOf = (workers: WorkerState[]) => workers.map(({ failure }) => failure!);
    const first = rootCause(failuresOf(this.#failed));
    const unhandled = failuresOf(this.#failed.filter(({ member }) => !this.#lost.has(member)));
    if (!this.#hasSuccess) return rootCause(unhandled) ?? first;
    return rootCause(unhandled.filter((each) => each !== first && each.worker?.killed === false));
  }

  close(): void {
    for (const { freeze } of this.#running) freeze?.limit.cancel();
    this.#running.clear();
  }

  #find(handle: NodeHandle, localRank: number): WorkerState | undefined {
    return [...this.#running].find(
      (each) => each.handle === handle && each.localRank === localRank,
    );
  }

  #noteFreeze(worker: WorkerState): void {
    const limit = new Deadline(this.#config.shutdownTimeoutMs, () => {
      worker.freeze!.isTooLong = true;
      this.#killStuckWorkers();
    });
    worker.freeze = { since: performance.now(), limit, isTooLong: false };
  }

  #noteExit(worker: WorkerState, failure?: Failure): void {
    this.#running.delete(worker);
    worker.freeze?.limit.cancel();
    if (worker.isWaiting) return;
    if (!failure?.worker?.killed) this.#lastExitAt = performance.now();
    if (failure) this.#failed.push({ ...worker, failure });
    else this.#hasSuccess = true;
  }

  /** A worker that freezes after the others have ended, or with them, is only paused. */
  #reasonToKill({ isWaiting, member, freeze }: WorkerState): KillReason | undefined {
    if (isWaiting) return "waiting";
    if (this.#expelled.has(member)) return "expelled";
    const wasOutlived = freeze && freeze.since < this.#lastExitAt + FREEZE_REPORT_LAG_MS;
    return wasOutlived && freeze.isTooLong ? "frozen" : undefined;
  }

  /** While others are at work, a worker is killed only to make room for its replacement. */
  #killStuckWorkers(): void {
    const { isAtWork } = this;
    for (const worker of this.#running) {
      const reason = this.#reasonToKill(worker);
      const isInTheWay = reason === "expelled" && this.#config.onFailure === "replace";
      if (reason && (!isAtWork || isInTheWay))
        worker.handle.send({ type: "kill", localRank: worker.localRank, reason });
    }
  }
}
