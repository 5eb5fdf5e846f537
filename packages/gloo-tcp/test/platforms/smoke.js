// A program for any runtime: a little of everything that leans on what Node provides.
import assert from "node:assert/strict";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { FileStore, TcpStore } from "@rankwise/store";

for (const sharedMemory of [true, false]) {
  const world = await initProcessGroup({ backend: glooTcp({ sharedMemory }), timeoutMs: 60_000 });
  const other = 1 - world.rank;
  // The large one ends on the engine's thread, which must then wake the event loop.
  for (const length of [1, 1 << 20]) {
    const x = new Float32Array(length).fill(world.rank + 1);
    await world.allReduce(x);
    world.allReduceSync(x);
    assert(x.every((value) => value === 6));
  }
  const received = new Int32Array(1);
  const sending = world.send(Int32Array.of(world.rank), other);
  assert.equal(await world.recv(received, "any"), other);
  await sending;
  assert.equal(received[0], other);
  const maps = await world.allGatherObject(new Map([[world.rank, 1n]]));
  assert.deepEqual(maps, [new Map([[0, 1n]]), new Map([[1, 1n]])]);
  await assert.rejects(
    world.broadcast(received, world.rank).then(() => world.barrier()),
    { code: "ERR_DIST_MISMATCH" },
  );
  await world.close();
}

const path = `${process.env.RANKWISE_SCRATCH_DIR}/store-${process.pid}`;
for (const store of [
  await TcpStore.listen({ host: "127.0.0.1", port: 0 }),
  await FileStore.open(path),
]) {
  assert.equal(await store.add("n", 2), 2);
  await store.close();
}
console.log(`passed on ${navigator.userAgent}`);
