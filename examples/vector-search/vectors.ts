// The vectors, and exact nearest-neighbor search in a shard of them. Nothing here is distributed.
export const VECTORS = 100_000;
export const DIMENSIONS = 8;

export interface Query {
  vector: number[];
  k: number;
}

export interface Match {
  id: number;
  distance: number;
}

/** The vectors with the ids from `start` up to `end`, one after another. */
export interface Shard {
  start: number;
  end: number;
  values: Float32Array;
}

/** Stands in for storage that every rank can read: the values are a hash of their place, from 0 to 1. */
export function loadShard(start: number, end: number): Shard {
  const values = new Float32Array((end - start) * DIMENSIONS).map((_, i) => {
    const hash = Math.imul(start * DIMENSIONS + i + 1, 0x9e3779b1);
    return (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
  });
  return { start, end, values };
}

/** The lower id wins a tie, so that an answer does not depend on how the vectors are sharded. */
export const nearest = (matches: Match[], k: number): Match[] =>
  matches.toSorted((a, b) => a.distance - b.distance || a.id - b.id).slice(0, k);

export function searchShard({ start, end, values }: Shard, { vector, k }: Query): Match[] {
  let best: Match[] = [];
  for (let id = start; id < end; id++) {
    const row = (id - start) * DIMENSIONS;
    let squares = 0;
    for (let i = 0; i < DIMENSIONS; i++) squares += (values[row + i] - vector[i]) ** 2;
    const distance = Math.sqrt(squares);
    if (best.length < k || distance < best[k - 1].distance) {
      best = nearest([...best, { id, distance }], k);
    }
  }
  return best;
}
