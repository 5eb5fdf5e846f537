// Tells which of the groups' failures have one cause, so that the program need see only one of them.
import { DistError } from "../errors.js";

/** A lost rank or an abort, which fails many groups under one id. */
interface RootCause {
  /** The newest group when the cause was first seen. In a later group, the same id is a new fault. */
  readonly lastGroup: number;
}

/** A rank that gives a group up this soon after a loss, with no reason, does so because of it. */
const REACTION_MS = 10_000;

export class RootCauseTracker {
  #groups = 0;
  readonly #byId = new Map<bigint | string, RootCause[]>();
  readonly #byFailure = new WeakMap<DistError, RootCause>();
  #latestLoss: { readonly failure: DistError; readonly at: number } | undefined;

  /** Numbers a group that is being made. */
  addGroup(): number {
    return ++this.#groups;
  }

  /** Records a group's failure. Only a lost rank or an abort can share its cause with another's. */
  note(failure: DistError, group: number): void {
    if (failure.code !== "ERR_DIST_PEER_LOST" && failure.code !== "ERR_DIST_ABORTED") return;
    // Interface version 1 lets a backend give no ids, and one message for each fault instead.
    const id = failure.failureId ?? failure.message;
    const alike = this.#byId.get(id) ?? [];
    let rootCause = alike.find(({ lastGroup }) => group <= lastGroup);
    if (!rootCause) alike.push((rootCause = { lastGroup: this.#groups }));
    this.#byId.set(id, alike);
    this.#byFailure.set(failure, rootCause);
    if (failure.code === "ERR_DIST_PEER_LOST")
      this.#latestLoss = { failure, at: performance.now() };
  }

  /** The loss over which this rank gives `group` up, if `reason` is a call's error from one, or absent. */
  lossBehind(reason: unknown, group: number): DistError | undefined {
    const latest = this.#latestLoss;
    const isReaction =
      reason === undefined && latest && performance.now() - latest.at < REACTION_MS;
    const failure = isReaction ? latest.failure : reason instanceof DistError && reason.cause;
    if (!(failure instanceof DistError && failure.code === "ERR_DIST_PEER_LOST")) return undefined;
    return group <= (this.#byFailure.get(failure)?.lastGroup ?? 0) ? failure : undefined;
  }

  /** The same object for all failures with one cause. */
  causeOf(error: DistError): object {
    return this.#byFailure.get(error) ?? error;
  }
}
