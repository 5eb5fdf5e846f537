// Sets of ranks as bit masks, which compare with `===` and intersect with `&`.

export type RankSet = bigint;

export const only = (rank: number): RankSet => 1n << BigInt(rank);

export const allOf = (size: number): RankSet => only(size) - 1n;

export const has = (set: RankSet, rank: number): boolean => (set & only(rank)) !== 0n;

export const setOf = (ranks: readonly number[]): RankSet =>
  ranks.reduce((set, rank) => set | only(rank), 0n);

/** In ascending order. */
export function ranksOf(set: RankSet): number[] {
  const bits = set.toString(2);
  const ranks = [];
  for (let rank = 0; rank < bits.length; rank++) if (bits.at(-1 - rank) === "1") ranks.push(rank);
  return ranks;
}
