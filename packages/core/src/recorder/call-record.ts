// What the flight recorder keeps of a call, and the channels on which it publishes that.
import { channel } from "node:diagnostics_channel";
import type { Method } from "../backend/operation.js";
import type { DistErrorCode } from "../errors.js";
import type { DType } from "../tensor/dtype.js";

export type CallState = "pending" | "completed" | "failed";

export interface CallRecord {
  /** The call's position among all that this rank made on the group, from 1. */
  readonly index: number;
  readonly method: Method;
  /** A collective's number, which is the same on every member. 0 for a point-to-point call. */
  readonly sequence: number;
  readonly label: string;
  readonly sync: boolean;
  /** Absent where the call has no tensors, or was turned away before they were read. */
  readonly dtype: DType | undefined;
  /** The larger of what this rank puts in and what it takes out. */
  readonly bytes: number;
  /** The other end of a single send or receive, once it is known. */
  readonly peer: number | undefined;
  readonly state: CallState;
  readonly code: DistErrorCode | undefined;
  /** Milliseconds since the epoch. In a burst of quick calls it may be that of a call up to 31 earlier. */
  readonly startedAt: number;
  /** Absent while pending, and for a call that succeeded at once within such a burst. */
  readonly durationMs: number | undefined;
}

/** The message on the channels `rankwise:call:start` and `rankwise:call:end`. */
export interface CallEvent extends CallRecord {
  readonly group: {
    /** The same on every member, and unique among the groups of one `initProcessGroup`. */
    readonly id: string;
    readonly rank: number;
    /** Each member's rank in the world. */
    readonly ranks: readonly number[];
  };
}

/** @internal */
export const callStarts = channel("rankwise:call:start");
/** @internal */
export const callEnds = channel("rankwise:call:end");
