// The targets for speed, as data.
import { COMMON_OPS, KiB, MiB, SIZES } from "./cases.js";

/** @import { Op } from "./cases.js" */
/** @import { Name, Transport } from "./implementations.js" */
/** @typedef {"MPI" | "Open MPI" | "Gloo"} Baseline */
/**
 * With neither `atLeast` nor `atMost`, the figure is only shown.
 * @typedef {object} Target
 * @property {number} ranks
 * @property {Transport} transport
 * @property {boolean} rewrite
 * @property {boolean} crowded
 * @property {Op[]} ops
 * @property {number[]} sizes
 * @property {number} [fromBytes] Leaves out the cases below this, such as the barrier.
 * @property {Name} ours
 * @property {Baseline} [baseline] Without one, the figure is time over Sync's.
 * @property {boolean} [mean] For the geometric mean of the cases, and not the worst.
 * @property {number} [atLeast] Times the baseline's speed.
 * @property {number} [atMost] Times Sync's time.
 */

export const CROWDED_SIZES = [8, 64 * KiB, MiB];

const SMALL = SIZES.filter((bytes) => bytes <= KiB);
/** @type {(least: number) => number[]} */
const from = (least) => SIZES.filter((bytes) => bytes >= least);
/** @type {(sizes: number[]) => Partial<Target>} */
const allReduce = (sizes) => ({ ops: ["allReduce"], sizes });

/** @type {Partial<Target>[]} */
const ONE_HOST = [
  { baseline: "MPI", atLeast: 1.25, mean: true },
  { baseline: "MPI", atLeast: 0.9, mean: true, sizes: SMALL },
  { baseline: "MPI", atLeast: 0.5 },
  { baseline: "MPI", atLeast: 0.9, fromBytes: 64 * KiB },
  { baseline: "MPI", atLeast: 2 / 3, ...allReduce(SMALL) },
  { baseline: "MPI", atLeast: 1.5, ...allReduce(from(16 * MiB)) },
  { baseline: "MPI", atLeast: 1 / 3, ours: "awaited", ...allReduce(SMALL) },
  { baseline: "MPI", atLeast: 1, mean: true, ops: ["scan"] },
  { baseline: "Gloo", atLeast: 4, ...allReduce(from(16 * MiB)) },
  { baseline: "Gloo", atLeast: 100, ours: "awaited", ...allReduce([8]) },
  { baseline: "Gloo", atLeast: 2, ours: "awaited", ...allReduce([16 * MiB]) },
];

/** @type {Partial<Target>[]} */
const OVERHEADS = [
  { ours: "labelled", atMost: 1.15 },
  { ours: "pending", atMost: 1.15 },
  { ours: "bound", atMost: 1.15 },
  { ours: "awaited", atMost: 1.4, sizes: SMALL },
  { ours: "awaited", atMost: 1.15, fromBytes: 64 * KiB },
  { ours: "fresh" },
];
/** @type {Partial<Target>[]} */
const WAYS_OF_CALLING = OVERHEADS.flatMap((way) => [
  { ...way, ops: ["allReduce"] },
  { ...way, mean: true },
]);

/** @type {Partial<Target>} */
const REWRITTEN = { rewrite: true, baseline: "MPI", mean: true };

/** @type {Partial<Target>[]} */
const TCP = [
  { transport: "tcp", baseline: "Open MPI", atLeast: 1.2, mean: true },
  { transport: "tcp", baseline: "Gloo", atLeast: 20, ...allReduce(SMALL) },
  { transport: "tcp", baseline: "Gloo", atLeast: 1.3, ...allReduce([64 * MiB]) },
];

/** @type {Partial<Target>} */
const UCX = { transport: "ucx", baseline: "Open MPI", atLeast: 0.9, mean: true };

/** @type {Partial<Target>[]} */
const MORE_RANKS = [4, 8].flatMap((ranks) => [
  { ranks, baseline: "Open MPI", atLeast: 1, ...allReduce(from(MiB)) },
  { ranks, baseline: "Open MPI", atLeast: 0.5, ...allReduce([8]) },
]);

/** @type {Partial<Target>[]} */
const CROWDED = /** @type {const} */ (["sync", "awaited"]).map((ours) => ({
  crowded: true,
  ours,
  baseline: "Gloo",
  atLeast: 1,
  ...allReduce(CROWDED_SIZES),
}));

/** @type {Target[]} */
export const TARGETS = [
  ...ONE_HOST,
  ...WAYS_OF_CALLING,
  REWRITTEN,
  ...TCP,
  UCX,
  ...MORE_RANKS,
  ...CROWDED,
].map((target) => ({
  ranks: 2,
  transport: "shm",
  rewrite: false,
  crowded: false,
  ours: "sync",
  ops: COMMON_OPS,
  sizes: SIZES,
  ...target,
}));
