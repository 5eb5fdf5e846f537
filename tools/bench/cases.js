// The ops and sizes that are measured, and nccl-tests' way of turning a time into bandwidth.
import { keysOf } from "../narrow.js";

/**
 * @typedef {"allReduce" | "broadcast" | "allGather" | "reduceScatter" | "allToAll" | "pingPong"
 *   | "barrier" | "scan"} Op
 */
/**
 * @typedef {object} Case
 * @property {Op} op
 * @property {number} bytes The size of the larger buffer.
 * @property {number} count That buffer's float32 elements.
 */

export const KiB = 1024;
export const MiB = 1024 * KiB;
export const SIZES = [8, KiB, 64 * KiB, MiB, 16 * MiB, 64 * MiB];

/** @type {(ranks: number) => number} */
const allButOwn = (ranks) => (ranks - 1) / ranks;

/**
 * `busFactor` turns size over time into the traffic of one link. A `split` op has a block per rank.
 * @type {Record<Op, { busFactor: (ranks: number) => number, split?: boolean }>}
 */
export const OPS = {
  allReduce: { busFactor: (ranks) => 2 * allButOwn(ranks) },
  broadcast: { busFactor: () => 1 },
  allGather: { busFactor: allButOwn, split: true },
  reduceScatter: { busFactor: allButOwn, split: true },
  allToAll: { busFactor: allButOwn, split: true },
  pingPong: { busFactor: () => 2 },
  barrier: { busFactor: () => 0 },
  scan: { busFactor: () => 1 },
};

/** Those that every peer has. Gloo has no scan. */
export const COMMON_OPS = keysOf(OPS).filter((op) => op !== "scan");

/** @type {(scenario: { ops: Op[], sizes: number[], ranks: number }) => Case[]} */
export function casesOf({ ops, sizes, ranks }) {
  return ops.flatMap(
    /** @returns {Case[]} */ (op) => {
      if (op === "barrier") return [{ op, bytes: 0, count: 0 }];
      const unit = OPS[op].split ? ranks : 1;
      /** @type {(bytes: number) => number} */
      const countOf = (bytes) => Math.max(Math.floor(bytes / 4 / unit), 1) * unit;
      return sizes.map((bytes) => ({ op, bytes, count: countOf(bytes) }));
    },
  );
}

/** @type {(bytes: number) => string} */
export function showSize(bytes) {
  if (bytes > 0 && bytes % MiB === 0) return `${bytes / MiB} MiB`;
  return bytes > 0 && bytes % KiB === 0 ? `${bytes / KiB} KiB` : `${bytes} B`;
}
