// Charges each wait to the rank that caused it. A rank that was itself waiting passes the charge on.
import { groupBy } from "./parts.js";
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

/** One charge for each wait and each rank that caused a part of it. */
export function chargeWaits(allWaits: readonly Wait[]): Charge[] {
  const waits = withoutOverlaps(allWaits);
  const byRank = groupBy(waits, ({ rank }) => rank);
  const known = new Map<Wait, Span[]>();

  function spansOf(wait: Wait): Span[] {
    if (!known.has(wait)) {
      // In a deadlock the chain comes back to this wait, and ends here.
      known.set(wait, []);
      known.set(
        wait,
        wait.peers.flatMap((peer) => spansThrough(peer, wait)),
      );
    }
    return known.get(wait)!;
  }

  function spansThrough(peer: number, wait: Wait): Span[] {
    const causes = overlapping(byRank.get(peer) ?? [], wait)
      // A wait that outlasted the peer's answer did not hold that answer up.
      .filter(({ end }) => end <= wait.end || !wait.isAnswered)
      .flatMap(spansOf)
      .filter(({ rank }) => rank !== wait.rank);
    const spans: Span[] = [];
    let reached = wait.start;
    const chargeUpTo = (time: number, rank: number) => {
      const end = Math.min(time, wait.end);
      if (end <= reached) return;
      spans.push({ rank, start: reached, end });
      reached = end;
    };
    for (const { rank, start, end } of causes) {
      chargeUpTo(start, peer);
      chargeUpTo(end, rank);
    }
    chargeUpTo(wait.end, peer);
    return spans;
  }

  return waits.flatMap((wait) =>
    Array.from(
      groupBy(spansOf(wait), ({ rank }) => rank),
      ([rank, spans]) => ({
        rank,
        ms: spans.reduce((ms, { start, end }) => ms + (end - start), 0),
      }),
    ),
  );
}
