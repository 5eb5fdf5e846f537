// The ways in which ranks are put on this host's GPUs.

/**
 * @typedef {object} Layout
 * @property {string} title
 * @property {number} gpus How many it needs.
 * @property {number} size How many ranks it has.
 * @property {(rank: number) => Record<string, string>} env
 */
/** @typedef {Pick<Layout, "size" | "env"> & { timeoutMs: number }} Launch How a step starts its ranks. */

const ON_LOOPBACK = { NCCL_SOCKET_IFNAME: "lo" };

/**
 * NCCL refuses two ranks on one GPU unless it takes them for two hosts, and then uses sockets.
 * @type {(size: number) => Layout}
 */
export const sharingOneGpu = (size) => ({
  title: `${size} ranks sharing a GPU`,
  gpus: 1,
  size,
  env: (rank) => ({
    ...ON_LOOPBACK,
    LOCAL_RANK: "0",
    NCCL_HOSTID: `rankwise-${rank}`,
    NCCL_NET: "Socket",
  }),
});

/** @type {Layout[]} */
const LAYOUTS = [
  { title: "1 rank", gpus: 1, size: 1, env: () => ON_LOOPBACK },
  sharingOneGpu(2),
  { title: "2 ranks on 2 GPUs", gpus: 2, size: 2, env: () => ON_LOOPBACK },
];

/** @type {(devices: number) => Layout[]} */
export const layoutsFor = (devices) => LAYOUTS.filter(({ gpus }) => gpus <= devices);
