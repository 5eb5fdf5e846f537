// Charges each wait to the rank that caused it. A rank that was itself waiting passes the charge on.
import { groupBy } from "../group-by.js";
import type { Wait } from "./waits.js";

/** A part of one wait, and the rank that caused it. */
interface Span {
  readonly rank: number;
  readonly start: number;
  readonly end: number;
}

export interface Charge {
  readonly rank: number;
  readonly ms: number;
}

/** In the order of their ends. Time that a rank spends in several calls at once counts once. */
function withoutOverlaps(waits: readonly Wait[]): Wait[] {
  const lastEnds = new Map<number, number>();
  return waits
    .filter(({ start, end }) => start < end)
    .toSorted((a, b) => a.end - b.end || a.start - b.start)
    .flatMap((wait) => {
      const start = Math.max(wait.start, lastEnds.get(wait.rank) ?? -Infinity);
      lastEnds.set(wait.rank, wait.end);
      return start < wait.end ? { ...wait, start } : [];
    });
}

/** Those of one rank's `waits` that overlap the time from `start` to `end`. */
function overlapping(waits: readonly Wait[], { start, end }: Wait): Wait[] {
  let [first, limit] = [0, waits.length];
  while (first < limit) {
    const middle = (first + limit) >>> 1;
    if (waits[middle]!.end <= start) first = middle + 1;
    else limit = middle;
  }
  while (limit < waits.length && waits[limit]!.start < end) limit++;
  return waits.slice(first, limit);
}

/** Splits `wait` between `peer` and those who caused that peer's own waits meanwhile. */
function split(wait: Wait, peer: number, peersSpans: readonly Span[]): Span[] {
  const spans: Span[] = [];
  let reached = wait.start;
  const chargeUpTo = (time: number, rank: number) => {
    const end = Math.min(time, wait.end);
    if (end <= reached) return;
    spans.push({ rank, start: reached, end });
    reached = end;
  };
  for (const { rank, start, end } of peersSpans) {
    if (rank === wait.rank) continue;
    chargeUpTo(start, peer);
    chargeUpTo(end, rank);
  }
  chargeUpTo(wait.end, peer);
  return spans;
}

/** One charge for each wait and each rank that caused a part of it. */
export function chargeWaits(allWaits: readonly Wait[]): Charge[] {
  const waits = withoutOverlaps(allWaits);
  const byRank = groupBy(waits, ({ rank }) => rank);
  // A wait that outlasted the peer's answer did not hold that answer up.
  const causesOf = (wait: Wait, peer: number): Wait[] =>
    overlapping(byRank.get(peer) ?? [], wait).filter(
      ({ end }) => end <= wait.end || !wait.isAnswered,
    );

  // Depth first, with no recursion, since a chain may be as long as the job has ranks.
  const spans = new Map<Wait, Span[]>();
  const stack = waits.toReversed().map((wait) => ({ wait, isReady: false }));
  while (stack.length > 0) {
    const { wait, isReady } = stack.pop()!;
    if (isReady) {
      const through = (peer: number) =>
        split(
          wait,
          peer,
          causesOf(wait, peer).flatMap((cause) => spans.get(cause)!),
        );
      spans.set(wait, wait.peers.flatMap(through));
    } else if (!spans.has(wait)) {
      // In a deadlock the chain comes back to this wait, and ends here.
      spans.set(wait, []);
      stack.push({ wait, isReady: true });
      for (const cause of wait.peers.flatMap((peer) => causesOf(wait, peer))) {
        stack.push({ wait: cause, isReady: false });
      }
    }
  }

  return [...spans.values()].flatMap((parts) =>
    Array.from(
      groupBy(parts, ({ rank }) => rank),
      ([rank, own]) => ({
        rank,
        ms: own.reduce((ms, { start, end }) => ms + (end - start), 0),
      }),
    ),
  );
}
