// Ranks whose process is killed, frozen or busy.
import { initProcessGroup } from "@rankwise/core";
import { CudaTensor, nccl } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { blockEventLoop, filled, outcome, until, valuesOf } from "./helpers.js";

/** Reduces until the group fails, and then goes on with whoever is left. */
export async function reduceAndShrink({ args: options, tell }) {
  const world = await initProcessGroup({ backend: nccl(options) });
  const x = filled(1000, 0);
  await world.allReduce(x);
  await tell("running");
  const failure = await outcome(() => {
    for (;;) world.allReduceSync(x);
  });
  await tell("failed");
  const y = filled(4, 1);
  const shrinking = await outcome(async () => {
    const survivors = await world.shrink();
    await survivors.allReduce(y);
    await survivors.close();
  });
  await world.close();
  return { failure, shrinking, sum: valuesOf(y), shrinks: controls().counter("ncclCommShrink") };
}

/** Rank 2 is killed while the others wait for it in ncclCommSplit. */
export async function lostDuringSplit({ rank, tell, heard }) {
  const world = await initProcessGroup({ backend: nccl() });
  if (rank === 2) return heard("never");
  const splitting = outcome(() => world.split({ color: 0 }));
  await until(() => controls().counter("ncclCommSplit") > 0);
  await tell("splitting");
  const { code } = await splitting;
  await world.close();
  return [code, controls().counter("communicators")];
}

/** Rank 0's staging must wait for memory, and so for a kernel that waits for its next call. */
export async function stagingWaitsForMemory({ rank }) {
  const world = await initProcessGroup({ backend: nccl() });
  const group = await world.newGroup([0, 1]);
  const [x, narrow] = [filled(1, 1), CudaTensor.zeros("int16", 2 ** 18)];
  // The same call of NCCL's, with no staging.
  await group.allReduce(CudaTensor.zeros("int32", 2 ** 18));
  await world.allReduce(x);
  const blocks = [];
  while ((await outcome(() => blocks.push(CudaTensor.zeros("uint8", 2 ** 18)))) === "ok") continue;
  for (const block of blocks) block.dispose();
  if (rank === 1) await world.recvObject(0);
  const calls = [world.allReduce(x), group.allReduce(narrow)];
  if (rank === 0) await world.sendObject("called", 1);
  await Promise.all(calls);
  await world.close();
  return valuesOf(x);
}

/** Rank 0 aborts, when told to, while rank 1's kernel waits for it. */
export async function abortUnderAKernel({ rank, tell, heard }) {
  const doubles = controls();
  const world = await initProcessGroup({ backend: nccl({ checkCalls: false }) });
  const x = filled(4, 1);
  await world.allReduce(x);
  if (rank === 0) {
    await heard("abort");
    // Rank 1 must read these before the news, so its kernel ends first.
    for (let i = 0; i < 400; i++) world.sendObjectSync(i, 1);
    return world.abort();
  }
  doubles.inject("ncclGarbage", 1);
  const reducing = outcome(() => world.allReduce(x));
  await until(() => doubles.counter("ncclKernel") === 2);
  await tell("waiting");
  return reducing.finally(() => world.abort());
}

/** Rank 1 never makes the call that rank 0 blocks in. */
export async function neverCalls({ rank }) {
  const world = await initProcessGroup({ backend: nccl() });
  await outcome(() => (rank === 0 ? world.barrierSync({ timeoutMs: 1000 }) : world.recvObject(0)));
  await world.close();
}

/** Rank 1's event loop never turns while a group and a link are set up, and heartbeats are due. */
export async function busy({ rank, args: { heartbeatTimeoutMs } }) {
  const world = await initProcessGroup({ backend: nccl({ heartbeatTimeoutMs }) });
  const child = await world.newGroup([1, 0]);
  const [x, y] = [filled(100_000, 1), filled(100_000, rank)];
  const calls = [child.allReduce(x), rank === 0 ? world.recv(y, 1) : world.send(y, 0)];
  if (rank === 1) blockEventLoop(1.5 * heartbeatTimeoutMs);
  for (const call of calls) world.waitSync(call);
  world.barrierSync();
  await world.close();
  return [valuesOf(x), valuesOf(y)];
}

/** Rank 1 never answers. A receive and a barrier become slow together, and then 200 more receives. */
export async function neverSends({ rank }) {
  const world = await initProcessGroup({ backend: nccl() });
  // A first call takes long to start, which would keep those two apart.
  await world.barrier();
  const [x, timeoutMs] = [filled(1, 0), 3000];
  const receive = (later) => world.recv(x, 1, { timeoutMs: timeoutMs + later });
  const calls =
    rank === 0
      ? [
          ...Array.from({ length: 200 }, (_, index) => receive(1000 + 5 * index)),
          receive(0),
          world.barrier({ timeoutMs }),
        ]
      : [world.recvObject(0)];
  await Promise.allSettled(calls);
  await world.close();
}

/** Rank 1 is killed while it waits in close() for rank 0 to receive what it sent. */
export async function lostWhileClosing({ rank, tell, heard }) {
  const world = await initProcessGroup({ backend: nccl() });
  const beside = await world.newGroup([0, 1]);
  const group = await world.newGroup([0, 1]);
  if (rank === 1) {
    await group.send(filled(4, 7), 0);
    const closing = group.close();
    // It follows the leave on one link, so rank 0 has read both once it has this.
    await beside.sendObject("closing", 0);
    return closing;
  }
  await beside.recvObject(1);
  await tell("closing");
  await heard("killed");
  await outcome(() => beside.recvObject(1));
  controls().inject("ncclGarbage", 1);
  return outcome(() => group.recv(filled(4, 0), 1)).finally(() => world.abort());
}

/** Rank 1 never makes the group, and closes the world, before rank 0's calls or during them. */
export async function neverMakesTheGroup({ rank }) {
  const world = await initProcessGroup({ backend: nccl({ checkCalls: false }) });
  if (rank === 1) return world.recvObject(0).then(() => world.close());
  const [first, second, third] = await Promise.all([0, 1, 2].map(() => world.newGroup([0, 1])));
  const x = filled(100_000, 1);
  const pending = [outcome(() => first.send(x, 1)), outcome(() => second.allReduce(x))];
  await world.sendObject("called", 1);
  const results = [...(await Promise.all(pending)), await outcome(() => third.allReduce(x))];
  await world.abort();
  return results;
}
