// The ways in which ranks are put on this host's GPUs.

/**
 * @typedef {object} Layout
 * @property {string} title
 * @property {number} size How many ranks it has.
 * @property {boolean} isShared Whether they all use the first GPU, or have one each.
 * @property {string} [whyNot] Why this host cannot have it.
 */

/** @type {Layout} */
export const ONE_RANK = { title: "1 rank", size: 1, isShared: false };

/** @type {(size: number) => Layout} */
export const sharingOneGpu = (size) => ({
  title: `${size} ranks sharing a GPU`,
  size,
  isShared: true,
});

/** @type {(gpus: number) => Layout} */
export const onEveryGpu = (gpus) =>
  gpus > 1
    ? { title: `${gpus} ranks on ${gpus} GPUs`, size: gpus, isShared: false }
    : { ...ONE_RANK, title: "several GPUs", whyNot: "the host has one GPU" };

/**
 * NCCL refuses two ranks on one GPU unless it takes them for two hosts, and then uses sockets.
 * @type {(layout: Layout, rank: number) => Record<string, string>}
 */
export const envOf = ({ isShared }, rank) => ({
  NCCL_SOCKET_IFNAME: "lo",
  ...(isShared && { LOCAL_RANK: "0", NCCL_HOSTID: `rankwise-${rank}`, NCCL_NET: "Socket" }),
});

/**
 * The options of `startRanks`. It needs no timeout, because the supervisor keeps the time.
 * @type {(layout: Layout) => import("@rankwise/core/testing").RanksOptions}
 */
export const ranksOf = (layout) => ({
  size: layout.size,
  env: (rank) => envOf(layout, rank),
  timeoutMs: Infinity,
});
