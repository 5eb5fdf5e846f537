// Ranks that watch what NCCL's real host code does for them.
import { initProcessGroup } from "@rankwise/core";
import { nccl } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-host";
import { measureExchanges } from "rankwise-test-utils/nccl-host/exchanges";
import { filled, growth, outcome, valuesOf } from "./helpers.js";

/** Large enough that no send is eager, and that a collective takes another algorithm than a small one. */
const LARGE = 2 ** 20;

const inWorld =
  (scenario) =>
  async ({ args }) => {
    const world = await initProcessGroup({ backend: nccl(), timeoutMs: 90_000 });
    const result = await scenario(world, args);
    await world.close();
    return result;
  };

/** The sum of the members' ranks in the world. */
async function sumOfRanks(group) {
  const x = filled(1, group.ranks[group.rank]);
  await group.allReduce(x);
  return valuesOf(x)[0];
}

export const exchanges = inWorld((world) => measureExchanges(world, (floats) => filled(floats, 0)));

export const neverMet = inWorld(async (world) => {
  const options = { timeoutMs: 500 };
  const pair = () => [filled(LARGE, 0), filled(LARGE, 0)];
  const calls = {
    allReduce: (group) => group.allReduce(filled(1, 0), options),
    largerAllReduce: (group) => group.allReduce(filled(LARGE, 0), options),
    allToAll: (group) => group.allToAll(pair(), pair(), options),
    send: (group) => group.send(filled(LARGE, 0), 1, options),
    recv: (group) => group.recv(filled(LARGE, 0), 1, options),
  };
  const codes = {};
  for (const [name, call] of Object.entries(calls)) {
    const group = await world.newGroup(world.ranks);
    if (name === "largerAllReduce") await sumOfRanks(group);
    if (world.rank === 0) {
      codes[name] = (await outcome(() => call(group))).code;
      await world.sendObject(codes[name], 1);
    } else {
      codes[name] = await world.recvObject(0);
    }
    await group.abort();
  }
  const x = filled(1, 1);
  await world.allReduce(x);
  return { codes, sum: valuesOf(x) };
});

export const threadsOf = inWorld(async (world, { rounds }) => {
  const [x, y, peer] = [filled(LARGE / 16, 0), filled(LARGE / 16, 0), 1 - world.rank];
  async function callEach() {
    world.allReduceSync(x);
    await world.broadcast(x, 0);
    await world.batchSendRecv([
      { send: x, to: peer },
      { recv: y, from: peer },
    ]);
    await (world.rank === 0 ? world.send(x, peer) : world.recv(y, peer));
  }
  await callEach();
  const { threads } = await growth(controls(), ["threads"], async () => {
    for (let round = 0; round < rounds; round++) await callEach();
  });
  return threads;
});

export const subgroups = inWorld(async (world) => {
  await sumOfRanks(world);
  const sums = [];
  const calls = await growth(controls(), ["ncclCommSplit", "ncclCommInitRankConfig"], async () => {
    sums.push(await sumOfRanks(await world.split({ color: world.rank % 2 })));
    const mesh = await world.mesh({ data: 2, model: 2 });
    for (const name of ["data", "model"]) sums.push(await sumOfRanks(mesh[name]));
  });
  return { sums, calls };
});

/** Rank 1 leaves a group of three. */
export const shrinks = inWorld(async (world) => {
  const group = await world.newGroup(world.ranks);
  await sumOfRanks(group);
  await world.barrier();
  if (world.rank === 1) {
    await outcome(() => group.close());
    return undefined;
  }
  await outcome(() => group.recvObject(1));
  const sum = await sumOfRanks(await group.shrink());
  return { sum, ncclCommShrink: controls().counter("ncclCommShrink") };
});
