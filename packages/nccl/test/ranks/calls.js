// Scenarios for three ranks in good health, beyond the conformance suite's.
import { setTimeout } from "node:timers/promises";
import { premulSum, tensor } from "@rankwise/core";
import { CudaTensor } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, until, valuesOf } from "./helpers.js";

const doubles = controls();
const LARGE = 100_000;

export async function largeObjectsCross(group) {
  if (group.rank === 2) return 0;
  const peer = 1 - group.rank;
  await group.sendObject(new Uint8Array(300_000), peer);
  group.sendObjectSync(new Uint8Array(400_000), peer);
  return group.recvObjectSync(peer).length + (await group.recvObject(peer)).length;
}

export async function callsThatNcclLacks(group) {
  const [x, indices] = [filled(2, 1), CudaTensor.from(new Int32Array(2))];
  const refusals = [
    await outcome(() => group.scan(x)),
    await outcome(() => group.allReduceWithIndexSync(x, indices, { op: "min" })),
    await outcome(() => group.allGatherVarying(x)),
    await outcome(() => group.probe("any")),
  ];
  // NCCL runs the first of these, and the control plane the second.
  const host = Float32Array.of(1);
  await Promise.all([group.allReduce(host), group.scan(host)]);
  return [...refusals, host[0] / (group.rank + 1)];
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
  const gathering = group.allGatherSingle(output, input);
  input.dispose();
  const isReused = () => filled(LARGE, 9).address === input.address;
  const freedEarly = group.rank === 0 && isReused();
  if (group.rank === 0) await world.barrier();
  await gathering;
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
    // More than the cache keeps.
    CudaTensor.zeros("uint8", 257 * 2 ** 20).dispose();
    await world.barrier();
  }
  await reducing;
  return valuesOf(x);
}

export const foreignStream = (group) => reduceWrapped(group, doubles.foreignStream(group.rank));

export const legacyStream = (group) => reduceWrapped(group, 0);

async function reduceWrapped(group, stream) {
  const address = doubles.foreignMemory(0, group.rank, 16);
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

export async function connectedCallsStartNothing(group) {
  const [x, host] = [filled(4, 0), new Int16Array(4)];
  const call = async () => {
    group.allReduceSync(x);
    await group.allReduce(host);
  };
  await call();
  await call();
  return growth(
    doubles,
    ["ncclThreads", "cuEventCreate", "cuMemAlloc_v2", "cuMemAllocHost_v2"],
    async () => {
      for (let i = 0; i < 20; i++) await call();
    },
  );
}

// The size tells the launches apart. Each is new, so it goes through its communicator's thread.
export async function oneOrderAcrossGroups(group, world) {
  await group.allReduce(filled(1, 0));
  await world.allReduce(filled(1, 0));
  const tensors = Array.from({ length: 12 }, (_, index) => filled(301 + index, 1));
  const first = doubles.counter("launches");
  await Promise.all(tensors.map((x, index) => (index % 3 === 2 ? world : group).allReduce(x)));
  return tensors.map((_, index) => doubles.launchedBytes(first + index) / 4 - 301);
}

export async function moreCallsThanAStreamHolds(group, world) {
  const x = filled(1, 1);
  await group.allReduce(x);
  if (group.rank !== 0) await world.recvObject(0);
  const calls = Array.from({ length: 1200 }, () => group.allReduce(x, { op: "max" }));
  if (group.rank === 0) await Promise.all([1, 2].map((peer) => world.sendObject("called", peer)));
  await Promise.all(calls);
  return valuesOf(x);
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
