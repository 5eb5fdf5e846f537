// Rank functions that watch their own resident memory.
import assert from "node:assert/strict";
import { setImmediate as turn } from "node:timers/promises";
import { failureOf } from "../faults/common.js";
import { countFromNow, on } from "./ranks.js";

const rss = () => process.memoryUsage.rss();

/** Without the room that V8 keeps spare, which it resizes by its own timing. */
function memoryInUse() {
  globalThis.gc();
  const { rss, heapTotal, heapUsed } = process.memoryUsage();
  return rss - heapTotal + heapUsed;
}

/** Rank 0 starts all of its sends before rank 1 posts any receive. */
export const flood = ({ args: { transport, bytes, messages } }) =>
  on(transport, async (world) => {
    const tensor = () => new Uint32Array(bytes / 4);
    if (world.rank === 0) {
      const counts = countFromNow(world);
      let done = 0;
      await world.barrier();
      const sends = Array.from({ length: messages }, async (_, number) => {
        await world.send(tensor().fill(number, 0, 1), 1);
        done++;
      });
      await world.barrier();
      await turn();
      const doneEarly = done;
      await Promise.all([world.barrier(), ...sends]);
      return { doneEarly, ...counts() };
    }
    const before = rss();
    await world.barrier();
    // This one comes behind all the sends, on the same link.
    await world.barrier();
    const growth = rss() - before;
    await world.barrier();
    const room = tensor();
    let inOrder = 0;
    for (let number = 0; number < messages; number++) {
      world.recvSync(room, 0);
      if (room[0] === number) inOrder++;
    }
    return { growth, inOrder };
  });

/** Ranks 0 and 1 make and abort `count` groups. Gives each rank's growth in bytes. */
export const abortedGroups = ({ args: count }) =>
  on("shm", async (world) => {
    const abortedBy0 = async (members) => {
      const group = await world.newGroup(members);
      if (world.rank === 0) await group.abort();
      else assert.equal((await failureOf(() => group.barrier())).code, "ERR_DIST_ABORTED");
      await group.close();
    };
    await abortedBy0([0, 1, 2]);
    const before = rss();
    await world.barrier();
    for (let made = 0; made < count && world.rank < 2; made++) await abortedBy0([0, 1]);
    // News of this failure comes behind that of all the others, on the same control socket.
    await abortedBy0([0, 1, 2]);
    return rss() - before;
  });

/** Gives the growth in bytes over `calls` calls, after as many as it takes to fill every cache. */
export const smallCalls = ({ args: { transport, calls } }) =>
  on(transport, async (world) => {
    const [x, y, gathered] = [1, 1, 2].map((length) => new Float64Array(length));
    const other = 1 - world.rank;
    const ONE_WAY_REPEATS = 25;
    const CALLS_A_ROUND = 13 + 4 * ONE_WAY_REPEATS;
    const round = async () => {
      x[0] = 1;
      world.allReduceSync(x);
      world.broadcastSync(x, 0);
      world.allGatherSingleSync(gathered, x);
      world.sendSync(x, other);
      world.recvSync(y, other);
      await world.allReduce(x);
      // The last send comes before its receive.
      world.allReduceSync(x, { label: "labelled" });
      world.sendSync(y, other, { tag: 1 });
      world.barrierSync();
      await world.recv(y, other, { tag: 1 });
      assert.equal(x[0] + y[0], 10);
      // This receive is sure to go to the engine's thread.
      const late = world.recv(y, other, { tag: 2 });
      world.barrierSync();
      world.sendSync(x, other, { tag: 2 });
      await late;
      for (let i = 0; i < ONE_WAY_REPEATS; i++) {
        world.broadcastSync(x, 0);
        world.broadcastSync(x, 0, { label: "labelled" });
        world.reduceSync(y.fill(1), 1);
        await (world.rank === 0 ? world.send(x, 1) : world.recv(x, 0));
      }
    };
    const run = async (count) => {
      for (let made = 0; made < count; made += CALLS_A_ROUND) await round();
      return memoryInUse();
    };
    const warm = await run(Math.max(calls / 10, 200_000));
    return (await run(calls)) - warm;
  });
