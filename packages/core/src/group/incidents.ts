// Tells which of the groups' failures have one cause, so that the program need see only one of them.
import type { DistError } from "../errors.js";

/** A lost rank or an abort, which fails many groups under one id. */
interface Incident {
  /** The newest group when it was first met. To a later one, the same id is another fault. */
  readonly lastGroup: number;
}

export class Incidents {
  #groups = 0;
  readonly #byId = new Map<bigint | string, Incident[]>();
  readonly #byFailure = new WeakMap<DistError, Incident>();

  /** Numbers a group that is being made. */
  addGroup(): number {
    return ++this.#groups;
  }

  /** Any other kind of failure is its group's own, however like another it reads. */
  note(failure: DistError, group: number): void {
    if (failure.code !== "ERR_DIST_PEER_LOST" && failure.code !== "ERR_DIST_ABORTED") return;
    // Interface version 1 lets a backend give no ids, and one message for each fault instead.
    const id = failure.failureId ?? failure.message;
    const alike = this.#byId.get(id) ?? [];
    let incident = alike.find(({ lastGroup }) => group <= lastGroup);
    if (!incident) alike.push((incident = { lastGroup: this.#groups }));
    this.#byId.set(id, alike);
    this.#byFailure.set(failure, incident);
  }

  /** The same object for all failures with one cause. */
  causeOf(error: DistError): object {
    return this.#byFailure.get(error) ?? error;
  }
}
