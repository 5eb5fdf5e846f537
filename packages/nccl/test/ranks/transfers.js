// Sends and receives among three ranks: what they launch, and what they never hold up.
import { setTimeout } from "node:timers/promises";
import { CudaTensor } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, valuesOf } from "./helpers.js";

const doubles = controls();
const LARGE = 100_000;
const MIB = 2 ** 18;

/** Gives how many communicators `step` makes, once the group has its own, and what it returns. */
async function withCommunicators(group, world, step) {
  await group.barrier();
  await world.barrier();
  const before = doubles.counter("ncclCommInitRankConfig");
  await world.barrier();
  const result = await step();
  await world.barrier();
  return [doubles.counter("ncclCommInitRankConfig") - before, result];
}

export async function firstCallIsASend(group, world) {
  const x = filled(LARGE, group.rank);
  if (group.rank === 0) await group.send(x, 1);
  if (group.rank === 1) await group.recv(x, 0);
  await world.barrier();
  return valuesOf(x);
}

export const sendsBetweenCollectives = (group, world) =>
  withCommunicators(group, world, async () => {
    const sum = filled(1, 0);
    for (const length of [1, LARGE, 1, LARGE]) {
      const x = filled(length, 1);
      if (group.rank === 0) await group.send(x, 1);
      if (group.rank === 1) await group.recv(x, 0);
      await group.allReduce(sum, { op: "max" });
    }
  });

// Rank 1 makes the collective only after the transfer, and rank 0 has launched it before.
export const crossesACollective = (group, world) =>
  withCommunicators(group, world, async () => {
    const [x, sum] = [filled(MIB, group.rank), filled(1, 1)];
    const cross = async () => {
      if (group.rank === 1) await group.recv(x, 0);
      const reducing = group.allReduce(sum, { op: "max" });
      if (group.rank === 0) await group.send(x, 1);
      await reducing;
    };
    await cross();
    const { launches, ctas } = await growth(doubles, ["launches", "ctas"], cross);
    const reduction = await growth(doubles, ["ctas"], () => group.allReduce(sum, { op: "max" }));
    return { values: valuesOf(x), launches, blocks: ctas - reduction.ctas };
  });

export async function receivesPostedFirst(group, world) {
  const received = Array.from({ length: 12 }, () => filled(MIB, -1));
  const [x, groups] = [filled(MIB, group.rank), [group, world]];
  await Promise.all(groups.map((each) => each.barrier()));
  let receiving;
  const { launches } = await growth(doubles, ["launches"], async () => {
    receiving = received.map((y, index) => groups[index % 2].recv(y, (group.rank + 2) % 3));
    await world.allGatherObject("posted");
  });
  await world.allGatherObject("counted");
  const sending = received.map((_, index) => groups[index % 2].send(x, (group.rank + 1) % 3));
  await Promise.all([...receiving, ...sending]);
  return [launches, [...new Set(received.flatMap(valuesOf))]];
}

/** The MiB that tensors of 1 to 40 MiB leave behind, while rank 0 waits in `call`. */
async function leftBehind(group, world, call) {
  await group.barrier();
  if (group.rank !== 0) await world.recvObject(0);
  const waiting = call();
  const before = doubles.counter("deviceBytes");
  if (group.rank === 0) {
    for (let mib = 1; mib <= 40; mib++) CudaTensor.zeros("float32", mib * MIB).dispose();
    await Promise.all([1, 2].map((peer) => world.sendObject("disposed", peer)));
  }
  const held = (doubles.counter("deviceBytes") - before) / 2 ** 20;
  await waiting;
  return held;
}

export const growingTensorsBesideAReceive = (group, world) =>
  leftBehind(group, world, () =>
    group.batchSendRecv([
      { send: filled(LARGE, 0), to: (group.rank + 1) % 3 },
      { recv: filled(LARGE, 0), from: (group.rank + 2) % 3 },
    ]),
  );

export const growingTensorsBesideAKernel = (group, world) =>
  leftBehind(group, world, () => group.barrier());

export const afterAMemberHasClosed = (group, world) =>
  withCommunicators(group, world, async () => {
    const x = filled(LARGE, group.rank);
    if (group.rank === 2) await group.close();
    await world.barrier();
    if (group.rank === 0) await group.send(x, 1);
    if (group.rank === 1) await group.recv(x, 0);
    return valuesOf(x);
  });

export async function withoutAMember(_, world) {
  const x = filled(LARGE, world.rank);
  const make = () => world.newGroup([2, 1, 0]);
  let group = world.rank === 2 ? undefined : await make();
  if (world.rank === 0) await group.send(x, 1);
  if (world.rank === 1) await group.recv(x, 2);
  await world.barrier();
  group ??= await make();
  const sum = filled(1, 1);
  await group.allReduce(sum);
  await group.close();
  return [valuesOf(x), valuesOf(sum)];
}

export async function batchIsOneGroup(group, world) {
  const [next, previous] = [(group.rank + 1) % 3, (group.rank + 2) % 3];
  const received = [0, 1, 2].map(() => filled(LARGE, -1));
  const batch = [next, previous, group.rank].flatMap((peer, i) => [
    { recv: received[i], from: peer },
    { send: filled(LARGE, group.rank), to: peer },
  ]);
  await group.batchSendRecv(batch);
  await world.barrier();
  const counts = await growth(doubles, ["launches", "ncclSend", "ncclRecv"], () =>
    group.batchSendRecv(batch),
  );
  return [counts, received.flatMap(valuesOf)];
}

export async function batchMeetsPlainCalls(group) {
  const [x, y] = [filled(LARGE, group.rank), filled(LARGE, -1)];
  if (group.rank === 0)
    await group.batchSendRecv([
      { send: x, to: 1 },
      { recv: y, from: 1 },
    ]);
  if (group.rank === 1) {
    await group.recv(y, 0);
    await group.send(x, 0);
  }
  return valuesOf(y);
}

export async function waitingReceiveHoldsUpNothing(group) {
  const [x, y] = [filled(LARGE, group.rank), filled(LARGE, -1)];
  const receiving = group.recv(y, (group.rank + 2) % 3);
  await group.allReduce(x);
  await group.send(x, (group.rank + 1) % 3);
  await receiving;
  return valuesOf(y);
}

export async function manyEagerSends(group) {
  if (group.rank === 2) return 0;
  const x = new Int32Array(1000);
  for (; x[0] < 600; x[0]++) group.sendSync(x, 1 - group.rank);
  let inOrder = 0;
  for (let i = 0; i < 600; i++) {
    group.recvSync(x, 1 - group.rank);
    if (x[0] === i) inOrder++;
  }
  return inOrder;
}

export async function droppedSend(group, world) {
  if (group.rank === 0) {
    void group.send(filled(LARGE, 7), 1);
    void group.send(new Float32Array(LARGE).fill(8), 1);
    globalThis.gc();
    await setTimeout(20);
  }
  await world.barrier();
  if (group.rank !== 1) return;
  const [x, y] = [filled(LARGE, -1), new Float32Array(LARGE)];
  await group.recv(x, 0);
  await group.recv(y, 0);
  return [...valuesOf(x), ...new Set(y)];
}
