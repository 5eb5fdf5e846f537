// How a group's calls end: what the caller, the recorder and the backends are told.
import { DistError, isRefusal } from "../errors.js";
import type { Recorder } from "../recorder/recorder.js";
import { callError } from "./call-error.js";
import type { CallName, CallSite } from "./call-error.js";
import type { Membership } from "./membership.js";
import type { Work } from "./work.js";

/** A call that the recorder knows, under its `index`. */
export interface RecordedCall extends Required<CallName> {
  readonly index: number;
}

/** Whether the error is one call's alone, and leaves its group usable. */
const isCallsOwn = (error: unknown): error is DistError =>
  isRefusal(error) || (error instanceof DistError && error.code === "ERR_DIST_UNREADABLE");

export class Outcomes {
  readonly membership: Membership;
  readonly recorder: Recorder;
  /** The number of the first collective that failed. */
  firstFailed = Infinity;

  constructor(membership: Membership, recorder: Recorder) {
    this.membership = membership;
    this.recorder = recorder;
  }

  reject<T>(work: Work<T>, call: RecordedCall, thrown: unknown, site: CallSite): Work<T> {
    const { membership } = this;
    const isKnown = isCallsOwn(thrown) || thrown === membership.obstacle;
    const cause = isKnown ? (thrown as DistError) : membership.fail(thrown);
    if (call.sequence > 0 && isRefusal(cause)) {
      const reason = `${call.method}, refused: ${cause.message}`;
      for (const { communicator } of membership.lanes) communicator.skip(call.sequence, reason);
    } else if (call.sequence > 0 && !isCallsOwn(cause)) {
      this.firstFailed = Math.min(this.firstFailed, call.sequence);
    }
    void this.report(work, call, cause, site);
    this.recorder.fail(call.index, cause.code);
    return work;
  }

  report<T>(work: Work<T>, call: CallName, cause: DistError, site: CallSite): Work<T> {
    const { world, closure } = this.membership;
    const error = callError(this.membership, call, cause, site);
    if (!isCallsOwn(cause) && cause !== closure)
      return work.fail(error, () => world.seen(cause, true));
    world.raise(error);
    return work.fail(error, () => world.seen(error, false));
  }
}
