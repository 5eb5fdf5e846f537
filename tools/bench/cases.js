// The ops and sizes that are measured, and nccl-tests' way of turning a time into bandwidth.

/** @typedef {{ op: string, bytes: number, count: number }} Case */

export const KiB = 1024;
export const MiB = 1024 * KiB;
export const SIZES = [8, KiB, 64 * KiB, MiB, 16 * MiB, 64 * MiB];

const allButOwn = (ranks) => (ranks - 1) / ranks;

/** `busFactor` turns size over time into the traffic of one link. A `split` op has a block per rank. */
export const OPS = {
  allReduce: { busFactor: (ranks) => 2 * allButOwn(ranks) },
  broadcast: { busFactor: () => 1 },
  allGather: { busFactor: allButOwn, split: true },
  reduceScatter: { busFactor: allButOwn, split: true },
  allToAll: { busFactor: allButOwn, split: true },
  pingPong: { busFactor: () => 2 },
  barrier: { busFactor: () => 0 },
};

/** `bytes` is the size of the larger buffer, and `count` its float32 elements. */
export function casesOf({ ops, sizes, ranks }) {
  return ops.flatMap((op) => {
    if (op === "barrier") return [{ op, bytes: 0, count: 0 }];
    const unit = OPS[op].split ? ranks : 1;
    const countOf = (bytes) => Math.max(Math.floor(bytes / 4 / unit), 1) * unit;
    return sizes.map((bytes) => ({ op, bytes, count: countOf(bytes) }));
  });
}

export function showSize(bytes) {
  if (bytes > 0 && bytes % MiB === 0) return `${bytes / MiB} MiB`;
  return bytes > 0 && bytes % KiB === 0 ? `${bytes / KiB} KiB` : `${bytes} B`;
}
