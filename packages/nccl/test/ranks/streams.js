// Calls and kernels that two ranks order on streams.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { CudaKernel, CudaStream, CudaTensor } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, until, valuesOf } from "./helpers.js";

const doubles = controls();
const LARGE = 100_000;
const kernel = CudaKernel.compile(
  readFileSync(new URL("../kernels/probes.ptx", import.meta.url), "utf8"),
  "add",
);

/** Adds to the first four elements. */
const add = (x, amount, stream) => kernel.launch({ grid: 1, block: 4, stream }, x, amount);
const head = (x) => valuesOf(x.slice(0, 4));

/** Rank 1 takes the step only once rank 0 has, whose calls must therefore return without it. */
async function inTurn(world, step) {
  if (world.rank === 1) await world.recvObject(0);
  const result = step();
  if (world.rank === 0) await world.sendObject("queued", 1);
  return result;
}

export async function kernelsAroundCollectives(group, world) {
  const [x, stream] = [filled(4, group.rank), new CudaStream()];
  await inTurn(world, () => {
    const calls = [1, 2, 3].map(() => {
      add(x, 1, stream);
      return group.allReduce(x, { stream });
    });
    add(x, 0.5, stream);
    return Promise.all(calls);
  });
  return valuesOf(x);
}

// Rank 0's receive is on its stream long before anything is sent.
const relay = (length) => async (group, world) => {
  const [x, stream] = [filled(length, 1), new CudaStream()];
  const [receive, send] = ["recv", "send"].map(
    (way) => () => group[way](x, 1 - group.rank, { stream }),
  );
  await inTurn(world, () => {
    const calls = (group.rank === 0 ? [receive, send] : [send, receive]).map((call) => {
      add(x, 10 ** group.rank, stream);
      return call();
    });
    calls.push(group.allReduce(x, { stream }));
    stream.dispose();
    return Promise.all(calls);
  });
  return [head(x), doubles.counter("communicators")];
};

export const smallRelay = relay(4);
export const largeRelay = relay(LARGE);

export async function receiveAndSendOnTwoStreams(group) {
  const [x, y, peer] = [filled(LARGE, group.rank), filled(LARGE, -1), 1 - group.rank];
  const [inward, outward] = [new CudaStream(), new CudaStream()];
  const receiving = group.recv(y, peer, { stream: inward });
  add(y, 10, inward);
  add(x, 100, outward);
  const sending = group.send(x, peer, { stream: outward });
  inward.synchronize();
  const result = head(y);
  await Promise.all([receiving, sending]);
  return result;
}

export async function orderAcrossStreams(group) {
  const slow = doubles.foreignStream(group.rank);
  const [x, spare] = [filled(4, 1), filled(4, 0)];
  await group.allReduce(spare);
  doubles.fillSlowly(slow, Number(spare.address), 16, 0);
  const stream = CudaStream.wrap({ handle: BigInt(slow) });
  // The first is a maximum only so that the two do not commute.
  add(x, group.rank, stream);
  await Promise.all([group.allReduce(x, { stream, op: "max" }), group.allReduce(x)]);
  return valuesOf(x);
}

export async function callsFollowAKernel(group) {
  const slow = doubles.foreignStream(group.rank);
  const stream = CudaStream.wrap({ handle: BigInt(slow) });
  const [spare, peer, results] = [filled(4, 0), 1 - group.rank, []];
  for (const length of [4, LARGE]) {
    const [x, y] = [filled(length, 0), filled(length, 0)];
    doubles.fillSlowly(slow, Number(spare.address), 16, 0);
    add(x, 1, stream);
    await group.batchSendRecv([
      { send: x, to: peer },
      { recv: y, from: peer },
    ]);
    doubles.fillSlowly(slow, Number(spare.address), 16, 0);
    add(y, 1, stream);
    await group.allReduce(y);
    results.push(head(y));
  }
  return results;
}

const sharing = (streamOf) => async (group) => {
  const handle = streamOf(group.rank);
  const stream = CudaStream.wrap({ handle: BigInt(handle) });
  const [x, y] = [CudaTensor.zeros("uint8", 4), CudaTensor.zeros("uint8", 8)];
  doubles.fillSlowly(handle, Number(x.address), 4, group.rank + 1);
  // The group's first call, which has to connect.
  const gathering = group.allGatherSingle(y, x, { stream });
  doubles.fillSlowly(handle, Number(x.address), 4, 9);
  await gathering;
  stream.synchronize();
  return [valuesOf(y), valuesOf(x)];
};

export const foreignStream = sharing((device) => doubles.foreignStream(device));
export const legacyStream = sharing(() => 0);

export async function afterAFailedCall(group, world) {
  const [x, y, stream] = [filled(4, 0), filled(4, 0), new CudaStream()];
  const first = await inTurn(world, async () => {
    const reducing = world.allReduce(x, { stream });
    if (group.rank === 1) return reducing;
    const failing = outcome(() => group.recv(filled(LARGE, 0), 1, { stream }));
    add(y, 1, stream);
    await group.abort();
    return Promise.all([failing, reducing]);
  });
  stream.synchronize();
  return [first?.[0].code, valuesOf(y)];
}

export async function deferredKernelFails(group, world) {
  const [x, y, stream] = [filled(4, 0), filled(4, 0), new CudaStream()];
  await inTurn(world, () => {
    if (group.rank === 1) return group.send(x, 0);
    const receiving = group.recv(x, 1, { stream });
    doubles.inject("cuLaunchKernel", 701);
    add(x, 1, stream);
    add(y, 1, stream);
    return receiving;
  });
  const download = await outcome(() => y.download());
  add(y, 2, stream);
  return [download, valuesOf(y)];
}

// Each of three streams waits for a message, which rank 1 sends when rank 0 asks for it.
export async function twoDeferredKernelsFail(group, world) {
  const alone = await group.newGroup([group.rank]);
  const [x, y] = [filled(4, 0), filled(4, 0)];
  const streams = [0, 1, 2].map(() => new CudaStream());
  if (group.rank === 1) {
    for (const _ of streams) await world.recvObject(0).then(() => group.send(x, 0));
    return;
  }
  const receives = streams.map((stream) => group.recv(filled(4, 0), 1, { stream }));
  add(x, 1, streams[0]);
  add(y, 1, streams[1]);
  const gathering = outcome(() => alone.allGatherSingle(y, x, { stream: streams[2] }));
  for (const [index, error] of [701, 702].entries()) {
    const launches = doubles.counter("cuLaunchKernel");
    doubles.inject("cuLaunchKernel", error);
    await world.sendObject("next", 1);
    await receives[index];
    await until(() => doubles.counter("cuLaunchKernel") > launches);
  }
  await setTimeout(20);
  const download = await outcome(() => y.download());
  await world.sendObject("next", 1);
  await receives[2];
  return [download, await gathering];
}

// Rank 1 replies only to the second send, and the first, to rank 0 itself, waits for that reply.
export async function sendsWaitApart(group) {
  const [small, large] = [filled(4, 1), filled(LARGE, 1)];
  if (group.rank === 1) {
    await group.recv(large, 0);
    return group.send(large.slice(0, 4), 0);
  }
  const [slow, stream] = [doubles.foreignStream(0), new CudaStream()];
  const calls = [group.recv(small, 1, { stream })];
  add(small, 10, stream);
  calls.push(group.send(small, 0));
  doubles.fillSlowly(slow, Number(large.address), 16, 0);
  add(large, 5, CudaStream.wrap({ handle: BigInt(slow) }));
  await Promise.all([...calls, group.send(large, 1)]);
  const copy = filled(4, 0);
  await group.recv(copy, 0);
  return head(copy);
}

export async function ownerOutlivesItsKernel(group, world) {
  const [x, stream] = [filled(4, 0), new CudaStream()];
  if (group.rank === 1) return world.recvObject(0).then(() => group.send(x, 0));
  const receiving = group.recv(x, 1, { stream });
  const reference = new WeakRef(filled(4, 0));
  const wrap = (owner) =>
    CudaTensor.wrap({ address: owner.address, dtype: "float32", length: 4, owner });
  add(wrap(reference.deref()), 1, stream);
  const isCollected = async () => {
    await setTimeout(60);
    globalThis.gc();
    return !reference.deref();
  };
  const early = (await isCollected()) || (await isCollected());
  await world.sendObject("collected", 1);
  await receiving;
  while (!(await isCollected())) continue;
  return early;
}

export async function kernelsOnWrappedMemoryInALoop() {
  const owner = filled(4, 0);
  const x = CudaTensor.wrap({ address: owner.address, dtype: "float32", length: 4, owner });
  const { events } = await growth(doubles, ["events"], () => {
    for (let i = 0; i < 1000; i++) {
      add(x, 1);
      x.download();
    }
  });
  return events;
}

export async function manyGroupsOnOneStream(_, world) {
  const [x, stream, groups] = [filled(1, 1), new CudaStream(), []];
  while (groups.length < 20) groups.push(await world.newGroup([0, 1]));
  for (const group of groups) await group.allReduce(x, { op: "max" });
  await inTurn(world, () =>
    Promise.all(
      Array.from({ length: 1200 }, (_, i) => groups[i % 20].allReduce(x, { op: "max", stream })),
    ),
  );
  await Promise.all(groups.map((group) => group.close()));
  return valuesOf(x);
}

export async function eventIsNotRecorded(group) {
  const alone = await group.newGroup([group.rank]);
  const [x, y, spare, slow] = [
    filled(4, 1),
    filled(4, 0),
    filled(4, 0),
    doubles.foreignStream(group.rank),
  ];
  await alone.allGatherSingle(spare, x);
  const stream = CudaStream.wrap({ handle: BigInt(slow) });
  for (let i = 0; i < 6; i++) doubles.fillSlowly(slow, Number(spare.address), 16, 0);
  doubles.inject("cuEventRecord", 2);
  const { code } = await outcome(() => alone.allGatherSingle(y, x, { stream }));
  const atRejection = valuesOf(y);
  stream.synchronize();
  return [code, atRejection.join() === valuesOf(y).join()];
}

export async function refusals(group) {
  const [x, stream, disposed] = [filled(4, 1), new CudaStream(), new CudaStream()];
  disposed.dispose();
  const calls = {
    hostArray: () => group.allReduce(new Float32Array(1), { stream }),
    disposed: () => group.allReduce(x, { stream: disposed }),
    otherGpu: () => group.allReduce(x, { stream: new CudaStream({ device: 3 }) }),
    lookalike: () => group.allReduce(x, { stream: { device: "cuda" } }),
    perThread: () => CudaStream.wrap({ handle: 2n }),
    foreignGpu: () => CudaStream.wrap({ handle: BigInt(doubles.foreignStream(3)) }),
    notAPointer: () => CudaStream.wrap({ handle: 0 }),
    handleOption: () => new CudaStream({ handle: 0n }),
    synchronize: () => disposed.synchronize(),
  };
  const outcomes = {};
  for (const [name, call] of Object.entries(calls)) outcomes[name] = await outcome(call);
  group.allReduceSync(x, { stream });
  return { ...outcomes, afterwards: valuesOf(x) };
}
