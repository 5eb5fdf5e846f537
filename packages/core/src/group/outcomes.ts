// How a group's calls end: what the caller, the recorder and the backends are told.
import { DistError, isRefusal } from "../errors.js";
import type { Recorder } from "../recorder/recorder.js";
import { callError, type CallName, type CallSite } from "./call-error.js";
import type { GroupState } from "./group-state.js";
import type { Work } from "./work.js";

/** A call that the recorder knows, under its `index`. */
export interface RecordedCall extends Required<CallName> {
  readonly index: number;
}

/** Whether the error fails only its own call, and leaves the group usable. */
const isCallsOwn = (error: unknown): error is DistError =>
  isRefusal(error) || (error instanceof DistError && error.code === "ERR_DIST_UNREADABLE");

export class Outcomes {
  readonly group: GroupState;
  readonly recorder: Recorder;
  /** The number of the first collective that failed. */
  firstFailed = Infinity;

  constructor(group: GroupState, recorder: Recorder) {
    this.group = group;
    this.recorder = recorder;
  }

  reject<T>(work: Work<T>, call: RecordedCall, thrown: unknown, site: CallSite): Work<T> {
    const { group } = this;
    const isKnown = isCallsOwn(thrown) || thrown === group.terminalError;
    const cause = isKnown ? (thrown as DistError) : group.fail(thrown);
    if (call.sequence > 0 && isRefusal(cause)) {
      const reason = `${call.method}, refused: ${cause.message}`;
      for (const { communicator } of group.backends) communicator.skip(call.sequence, reason);
    } else if (call.sequence > 0 && !isCallsOwn(cause)) {
      this.firstFailed = Math.min(this.firstFailed, call.sequence);
    }
    void this.report(work, call, cause, site);
    this.recorder.fail(call.index, cause.code);
    return work;
  }

  report<T>(work: Work<T>, call: CallName, cause: DistError, site: CallSite): Work<T> {
    const { world, closeError } = this.group;
    const error = callError(this.group, call, cause, site);
    if (!isCallsOwn(cause) && cause !== closeError)
      return work.fail(error, () => world.markSeen(cause, true));
    world.addUnseen(error);
    return work.fail(error, () => world.markSeen(error, false));
  }
}
