// Scenarios for three ranks in good health, beyond the conformance suite's.
import { setTimeout } from "node:timers/promises";
import { premulSum, tensor } from "@rankwise/core";
import { CudaTensor } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, until, valuesOf } from "./helpers.js";

const doubles = controls();
const LARGE = 100_000;

export async function linksOnDemand(group, world) {
  const x = filled(LARGE, group.rank);
  const pass = async () => {
    if (group.rank === 0) await group.send(x, 1);
    if (group.rank === 1) await group.recv(x, 0);
    await world.barrier();
  };
  const made = async () =>
    (
      await growth(doubles, ["ncclCommInitRankConfig"], async () => {
        await world.barrier();
        await pass();
      })
    ).ncclCommInitRankConfig;
  return [await made(), await made(), valuesOf(x)];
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
  const x = Int32Array.of(0);
  for (; x[0] < 600; x[0]++) group.sendSync(x, 1 - group.rank);
  let inOrder = 0;
  for (let i = 0; i < 600; i++) {
    group.recvSync(x, 1 - group.rank);
    if (x[0] === i) inOrder++;
  }
  return inOrder;
}

export async function largeObjectsCross(group) {
  if (group.rank === 2) return 0;
  const peer = 1 - group.rank;
  await group.sendObject(new Uint8Array(300_000), peer);
  group.sendObjectSync(new Uint8Array(400_000), peer);
  return group.recvObjectSync(peer).length + (await group.recvObject(peer)).length;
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

export async function eventLoopTurns(group, world) {
  if (group.rank !== 0) await world.barrier();
  const reducing = group.allReduce(tensor(filled(8, 1), { shape: [4], strides: [2] }));
  // The others call only once this rank's timer has fired.
  if (group.rank === 0) await setTimeout(30).then(() => world.barrier());
  return outcome(() => reducing);
}

export async function disposedWhileInFlight(group, world) {
  const [input, output] = [filled(LARGE, group.rank), filled(3 * LARGE, -1)];
  if (group.rank !== 0) await world.barrier();
  const before = doubles.counter("cuMemFree_v2");
  const gathering = group.allGatherSingle(output, input);
  input.dispose();
  const freedEarly = group.rank === 0 && doubles.counter("cuMemFree_v2") > before;
  if (group.rank === 0) await world.barrier();
  await gathering;
  await until(() => doubles.counter("cuMemFree_v2") > before);
  return [freedEarly, valuesOf(output)];
}

export async function freeingDoesNotWaitForAPeer(group, world) {
  const x = filled(4, 1);
  await group.allReduce(x);
  if (group.rank !== 0) await world.barrier();
  const launches = doubles.counter("ncclKernel");
  const reducing = group.allReduce(x);
  if (group.rank === 0) {
    await until(() => doubles.counter("ncclKernel") > launches);
    filled(LARGE, 0).dispose();
    await world.barrier();
  }
  await reducing;
  return valuesOf(x);
}

export async function foreignStream(group) {
  const device = group.rank;
  const [address, stream] = [doubles.foreignMemory(0, device, 16), doubles.foreignStream(device)];
  const x = CudaTensor.wrap({
    address: BigInt(address),
    stream: BigInt(stream),
    dtype: "uint8",
    length: 16,
  });
  await group.barrier();
  doubles.fillSlowly(stream, address, 16, 5);
  const copies = await growth(doubles, ["cuMemcpyAsync", "cuLaunchKernel"], () =>
    group.allReduce(x),
  );
  return [copies, valuesOf(x)];
}

export async function premulSumsAreFreed(group) {
  const x = filled(4, 1);
  await group.allReduce(x, { op: premulSum(group.rank) });
  return [valuesOf(x), doubles.counter("premulSums")];
}

export async function truthyBools(group) {
  const reduced = async (op) => {
    const x = CudaTensor.from(Uint8Array.of(128, 128 * group.rank, 0), { dtype: "bool" });
    await group.allReduce(x, { op });
    return [...x.download()];
  };
  return [await reduced("sum"), await reduced("product")];
}

export async function refusals(group) {
  const x = filled(2 ** 17, 1);
  const disposed = filled(1, 1);
  disposed.dispose();
  const axes = { shape: Array(17).fill(2), strides: Array.from({ length: 17 }, (_, i) => 2 ** i) };
  const calls = {
    disposed: () => group.allReduce(disposed),
    otherGpu: () => group.allReduce(CudaTensor.zeros("int8", 1, { device: 3 })),
    lookalike: () => group.allReduce({ device: "cuda", dtype: "int8", length: 1, address: 64n }),
    mixed: () => group.allGatherSingle(new Float32Array(3), x.slice(0, 1)),
    axes: () => group.allReduce(tensor(x, axes)),
    receiveFromSelf: () => group.recv(x, group.rank),
  };
  const outcomes = {};
  const counts = await growth(doubles, ["launches"], async () => {
    for (const [name, call] of Object.entries(calls)) outcomes[name] = await outcome(call);
  });
  await group.allReduce(x);
  return { ...outcomes, ...counts, afterwards: valuesOf(x) };
}
