// `shrink()`: fails the group if nothing else has, and makes a new one of those who agree to go on.
import { applyOptions, type CallOptions, type Settings } from "../calls/options.js";
import { DistError, invalidArgument } from "../errors.js";
import type { GroupBackend } from "../group/backends.js";
import type { GroupState } from "../group/group-state.js";
import { childId } from "../group/partition.js";
import { recoveryOf, type Successor } from "../group/recovery.js";
import { show } from "../show.js";
import { tellLauncher } from "../worker-events.js";
import type { Minority, Quorum } from "./agreement.js";
import { negotiate } from "./negotiate.js";
import { allOf, has, ranksOf, type RankSet } from "./rank-set.js";

export interface ShrinkOptions extends Omit<CallOptions, "label" | "stream"> {
  /** How long to wait for a live member to ask too. Defaults to the group's. */
  timeoutMs?: number | undefined;
  /**
   * Whom the survivors must be a majority of. `"living"`, the default, leaves out the members that
   * are proven dead. `"strict"` counts all, so that no network can make two groups.
   */
  quorum?: "living" | "strict" | undefined;
}

const hasSurvivorChannel = ({ communicator }: GroupBackend): boolean =>
  communicator.survivors !== undefined;

const inWorld = (group: GroupState, set: RankSet): number[] =>
  ranksOf(set).map((rank) => group.ranks[rank]!);

const named = (ranks: readonly number[]): string =>
  `${ranks.length === 1 ? "rank" : "ranks"} ${ranks.join(", ")}`;

function noQuorum(
  group: GroupState,
  { view, dead, estranged }: Minority,
  quorum: Quorum,
): DistError {
  const isStrict = quorum === "strict";
  const alive = allOf(group.ranks.length) & ~dead;
  const unheard = inWorld(group, alive & ~view & ~estranged);
  const counted = isStrict
    ? `${group.ranks.length} members that a strict quorum counts`
    : `${ranksOf(alive).length} members not proven dead`;
  const reasons = [
    isStrict && dead !== 0n && `${named(inWorld(group, dead))} died or closed the group`,
    unheard.length > 0 && `${named(unheard)} fell silent or did not call shrink() in time`,
    estranged !== 0n && `${named(inWorld(group, estranged))} left this rank out or gave up`,
  ];
  return new DistError(
    "ERR_DIST_NO_QUORUM",
    `this side has ${ranksOf(view).length} of the ${counted}, ` +
      `which is no majority: ${reasons.filter(Boolean).join("; ")}. ` +
      "The others may be going on, so end this process",
    { worldRanks: inWorld(group, (isStrict ? alive | dead : alive) & ~view) },
  );
}

function leftOut(group: GroupState, members: RankSet): DistError {
  return new DistError(
    "ERR_DIST_NO_QUORUM",
    `${named(inWorld(group, members))} went on without this rank, which was out of reach or did ` +
      "not call shrink() in time. End this process",
    { worldRanks: [group.worldRank] },
  );
}

/** Throws, and leaves the group as it was, if `shrink` cannot be tried. */
export function checkShrink(group: GroupState, options: ShrinkOptions): void {
  const { warnings } = group.world;
  const settings: Settings = {
    method: "shrink",
    blocking: false,
    warnings,
    label: "",
    timeoutMs: group.timeoutMs,
  };
  applyOptions(settings, options, ["quorum"]);
  const { quorum = "living" } = options;
  if (quorum !== "living" && quorum !== "strict") {
    throw invalidArgument(`quorum must be "living" or "strict", but is ${show(quorum)}`);
  }
  if (settings.label !== "") warnings.ignored("shrink", "label");
  if (group.closeError) throw group.closeError;
  if (group.backends.some(hasSurvivorChannel)) return;
  const names = group.backends.map(({ backend }) => backend.name).join(", ");
  throw new DistError(
    "ERR_DIST_UNSUPPORTED",
    `no backend of this group (${names}) lets the survivors of a failure talk. ` +
      "Add a CPU backend to initProcessGroup's backend list",
  );
}

export async function shrink(
  group: GroupState,
  options: ShrinkOptions,
  /** The last collective that this rank completed, once none is pending. */
  completed: () => number,
): Promise<Successor> {
  // Fail the group, so that members that are blocked in a call with this rank can call shrink() too.
  group.world.markSeen(group.giveUp(undefined, group.abortError("it called shrink()")), true);
  // `recovery` reports the lost ranks, so closing the old groups must not throw for them too.
  group.expectLosses();
  if (group.pendingCalls > 0) await new Promise<void>((resolve) => (group.onDrained = resolve));

  const signal = AbortSignal.any([group.aborted, options.signal ?? group.aborted]);
  const { communicator } = group.backends.find(hasSurvivorChannel)!;
  const size = group.ranks.length;
  const { quorum = "living" } = options;
  const { outcome, suspected } = await negotiate({
    rank: group.rank,
    size,
    completed: completed(),
    quorum,
    timeoutMs: options.timeoutMs ?? group.timeoutMs,
    signal,
    open: (listener) => communicator.survivors!(listener),
    onLongWait(awaited, waitedMs) {
      if (awaited.length === 0) return;
      const ranks = named(awaited.map((rank) => group.ranks[rank]!));
      console.error(`rankwise: shrink on ${group.name} has waited ${waitedMs} ms for ${ranks}`);
    },
  });
  if (!outcome) throw group.closeError ?? group.abortError(signal.reason);
  if ("minority" in outcome || !has(outcome.verdict.members, group.rank)) {
    const error =
      "minority" in outcome
        ? noQuorum(group, outcome.minority, quorum)
        : leftOut(group, outcome.verdict.members);
    group.world.addUnseen(error);
    throw error;
  }
  const { members, lastCompleted } = outcome.verdict;
  const lost = allOf(size) & ~members;
  const successor = group.derive(childId(group.id, `shrink: ${members}`), inWorld(group, members));
  successor.isWholeJob = group.isWholeJob;
  group.elastic?.retain(successor);
  if (group.isWholeJob) {
    const ids = (set: RankSet) =>
      inWorld(group, set).map((rank) => group.world.members[rank]!.nonce);
    tellLauncher({ event: "shrunk", lost: ids(lost), expelled: ids(lost & suspected) });
  }
  return { group: successor, recovery: recoveryOf(lastCompleted, { lost: ranksOf(lost) }) };
}
