// The targets for speed, as data.
import { KiB, MiB, OPS, SIZES } from "./cases.js";

/**
 * With neither `atLeast` nor `atMost`, the figure is shown but not judged.
 * @typedef {object} Target
 * @property {number} ranks
 * @property {"shm" | "tcp"} transport
 * @property {boolean} rewrite
 * @property {boolean} crowded
 * @property {string[]} ops
 * @property {number[]} sizes
 * @property {number} [fromBytes] Leaves out the cases below this, such as the barrier.
 * @property {string} ours
 * @property {"MPI" | "Open MPI" | "Gloo"} [rival] Without one, the figure is time over Sync's.
 * @property {boolean} [mean] For the geometric mean of the cases, and not the worst.
 * @property {number} [atLeast] Times the rival's speed.
 * @property {number} [atMost] Times Sync's time.
 */

export const CROWDED_SIZES = [8, 64 * KiB, MiB];

const SMALL = SIZES.filter((bytes) => bytes <= KiB);
/** @type {(least: number) => number[]} */
const from = (least) => SIZES.filter((bytes) => bytes >= least);
/** @type {(sizes: number[]) => Partial<Target>} */
const allReduce = (sizes) => ({ ops: ["allReduce"], sizes });

const ONE_HOST = [
  { rival: "MPI", atLeast: 1.25, mean: true },
  { rival: "MPI", atLeast: 0.9, mean: true, sizes: SMALL },
  { rival: "MPI", atLeast: 0.5 },
  { rival: "MPI", atLeast: 0.9, fromBytes: 64 * KiB },
  { rival: "MPI", atLeast: 2 / 3, ...allReduce(SMALL) },
  { rival: "MPI", atLeast: 1.5, ...allReduce(from(16 * MiB)) },
  { rival: "MPI", atLeast: 1 / 3, ours: "awaited", ...allReduce(SMALL) },
  { rival: "Gloo", atLeast: 4, ...allReduce(from(16 * MiB)) },
  { rival: "Gloo", atLeast: 100, ours: "awaited", ...allReduce([8]) },
  { rival: "Gloo", atLeast: 2, ours: "awaited", ...allReduce([16 * MiB]) },
];

const WAYS_OF_CALLING = [
  { ours: "labelled", atMost: 1.15 },
  { ours: "pending", atMost: 1.15 },
  { ours: "bound", atMost: 1.15 },
  { ours: "awaited", atMost: 1.4, sizes: SMALL },
  { ours: "awaited", atMost: 1.15, fromBytes: 64 * KiB },
  { ours: "fresh" },
].flatMap((way) => [
  { ...way, ops: ["allReduce"] },
  { ...way, mean: true },
]);

const TCP = [
  { rival: "Open MPI", atLeast: 1.2, mean: true },
  { rival: "Gloo", atLeast: 20, ...allReduce(SMALL) },
  { rival: "Gloo", atLeast: 1.3, ...allReduce([64 * MiB]) },
].map((target) => ({ ...target, transport: "tcp" }));

const MORE_RANKS = [4, 8].flatMap((ranks) => [
  { ranks, rival: "Open MPI", atLeast: 1, ...allReduce(from(MiB)) },
  { ranks, rival: "Open MPI", atLeast: 0.5, ...allReduce([8]) },
]);

const CROWDED = ["sync", "awaited"].map((ours) => ({
  crowded: true,
  ours,
  rival: "Gloo",
  atLeast: 1,
  ...allReduce(CROWDED_SIZES),
}));

/** @type {Target[]} */
export const TARGETS = [
  ...ONE_HOST,
  ...WAYS_OF_CALLING,
  { rewrite: true, rival: "MPI", mean: true },
  ...TCP,
  ...MORE_RANKS,
  ...CROWDED,
].map((target) => ({
  ranks: 2,
  transport: "shm",
  rewrite: false,
  crowded: false,
  ours: "sync",
  ops: Object.keys(OPS),
  sizes: SIZES,
  ...target,
}));
