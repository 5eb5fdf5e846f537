// Tells which of the groups' failures have one cause, so that the program need see only one of them.
import { types } from "node:util";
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
    // `instanceof` alone would throw on a revoked proxy.
    const cause = types.isNativeError(reason) && reason instanceof DistError && reason.cause;
    const failure = isReaction ? latest.failure : (cause as DistError);
    const rootCause = this.#byFailure.get(failure);
    const isLoss = rootCause && failure.code === "ERR_DIST_PEER_LOST";
    return isLoss && group <= rootCause.lastGroup ? failure : undefined;
  }

  /** The same object for all failures with one cause. */
  causeOf(error: DistError): object {
    return this.#byFailure.get(error) ?? error;
  }
}
