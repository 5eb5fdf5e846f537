// What it costs a rank to exchange 1 MiB with every peer, as an allToAll and as a batchSendRecv.
import { controls } from "./index.js";

/**
 * As much of a ProcessGroup as this needs.
 * @template Tensor
 * @typedef {object} Group
 * @property {number} rank
 * @property {readonly number[]} ranks
 * @property {(outputs: Tensor[], inputs: Tensor[]) => Promise<void>} allToAll
 * @property {(batch: ({ send: Tensor, to: number } | { recv: Tensor, from: number })[]) => Promise<void>} batchSendRecv
 */

/** @typedef {{ ncclDeviceBytes: number, communicators: number, launches: number, ctas: number }} Cost */

const FLOATS = 2 ** 18;

/** @type {(name: string) => number} */
const read = (name) => controls().counter?.(name) ?? NaN;

/**
 * NCCL's memory and communicators once `exchange` is connected, and what it then launches.
 * @type {(exchange: () => Promise<void>) => Promise<Cost>}
 */
async function costOf(exchange) {
  await exchange();
  const [launches, ctas] = [read("launches"), read("ctas")];
  await exchange();
  return {
    ncclDeviceBytes: read("ncclDeviceBytes"),
    communicators: read("communicators"),
    launches: read("launches") - launches,
    ctas: read("ctas") - ctas,
  };
}

/**
 * The memory and communicators are all that the exchange's group holds by then.
 * @template Tensor
 * @param {Group<Tensor> & { newGroup(ranks: readonly number[]): Promise<Group<Tensor> | null> }} world Not yet used.
 * @param {(floats: number) => Tensor} newTensor
 * @returns {Promise<Record<"allToAll" | "batchAfterAllToAll" | "batch", Cost>>}
 */
export async function measureExchanges(world, newTensor) {
  const peers = world.ranks.map((rank) => ({
    rank,
    input: newTensor(FLOATS),
    output: newTensor(FLOATS),
  }));
  const transfers = peers
    .filter(({ rank }) => rank !== world.rank)
    .flatMap(({ rank, input, output }) => [
      { send: input, to: rank },
      { recv: output, from: rank },
    ]);
  const [inputs, outputs] = [peers.map(({ input }) => input), peers.map(({ output }) => output)];

  const allToAll = await costOf(() => world.allToAll(outputs, inputs));
  const batchAfterAllToAll = await costOf(() => world.batchSendRecv(transfers));
  const fresh = await world.newGroup(world.ranks);
  const batch = await costOf(async () => fresh?.batchSendRecv(transfers));
  batch.ncclDeviceBytes -= batchAfterAllToAll.ncclDeviceBytes;
  batch.communicators -= batchAfterAllToAll.communicators;
  return { allToAll, batchAfterAllToAll, batch };
}
