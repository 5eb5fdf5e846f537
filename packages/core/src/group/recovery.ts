// What a group that `shrink()` or `grow()` made knows of the one before it.
import type { GroupState } from "./group-state.js";

/** How a group differs from the one that it was shrunk or grown from. It is the same on every member. */
export interface Recovery {
  /** The old group's `sequence` up to which every collective completed on all who came from it. */
  readonly lastCompleted: number;
  /** The ranks left behind, in the old group's numbering. */
  readonly lostRanks: readonly number[];
  /** The newcomers, in this group's numbering. */
  readonly joinedRanks: readonly number[];
}

export interface Successor {
  readonly group: GroupState;
  readonly recovery: Recovery;
}

export function recoveryOf(
  lastCompleted: number,
  { lost = [], joined = [] }: { lost?: number[]; joined?: number[] },
): Recovery {
  const [lostRanks, joinedRanks] = [Object.freeze(lost), Object.freeze(joined)];
  return Object.freeze({ lastCompleted, lostRanks, joinedRanks });
}
