// Tells which of the groups' failures have one cause, so that the program need see only one of them.
import type { DistError } from "../errors.js";

/** A lost rank or an abort, which fails many groups under one id. */
interface RootCause {
  /** The newest group when the cause was first seen. In a later group, the same id is a new fault. */
  readonly lastGroup: number;
}

export class RootCauseTracker {
  #groups = 0;
  readonly #byId = new Map<bigint | string, RootCause[]>();
  readonly #byFailure = new WeakMap<DistError, RootCause>();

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
  }

  /** The same object for all failures with one cause. */
  causeOf(error: DistError): object {
    return this.#byFailure.get(error) ?? error;
  }
}
