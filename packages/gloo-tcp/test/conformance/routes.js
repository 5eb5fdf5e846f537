// Rank functions for the engine's alternative ways of moving the same message.
import { setTimeout as sleep } from "node:timers/promises";
import { runExchange } from "@rankwise/core/testing";
import { countFromNow, on } from "./ranks.js";

const METHODS = [
  "allReduce",
  "broadcast",
  "allGatherSingle",
  "reduceScatterSingle",
  "allToAllSingle",
];

/** One rank after another has a receive pending, and so its engine's thread may read its links. */
export const mixed = () =>
  on("shm", async (world) => {
    const faults = [];
    const counts = countFromNow(world);
    for (let waiter = 0; waiter < world.size; waiter++) {
      const sender = (waiter + 1) % world.size;
      const pending = world.rank === waiter && world.recv(new Uint8Array(1), sender);
      for (const [seed, count] of [0, 1, 2, 3, 255, 4097, 8192].entries()) {
        for (const method of METHODS) {
          const exchange = { method, count, seed, root: seed % world.size, inPlace: seed % 2 > 0 };
          faults.push(...(await runExchange(world, exchange, { sync: true })));
        }
      }
      world.barrierSync();
      if (world.rank === sender) world.sendSync(new Uint8Array(1), waiter);
      await pending;
    }
    return { faults, ...counts() };
  });

/** Gives how many of the messages, each filled with its own number, rank 1 got whole, and the counters. */
export const oneWay = ({ args: { transport, messages, lengths } }) =>
  on(transport, (world) => {
    const room = new Uint32Array(Math.max(...lengths) + 1);
    const counts = countFromNow(world);
    let whole = 0;
    for (let number = 1; number <= messages; number++) {
      // Off the cache line, so that a copy has both a head and a tail.
      const x = room.subarray(1, 1 + lengths[number % lengths.length]);
      if (world.rank === 0) x.fill(number);
      if (number % 3 === 0) world.broadcastSync(x, 0);
      else if (world.rank === 0) world.sendSync(x, 1);
      else world.recvSync(x, 0);
      if (x.every((value) => value === number)) whole++;
    }
    return { whole, ...counts() };
  });

/** Gives the median time, in ms, from a rank's send to itself to the end of its earlier receive. */
export const toItself = () =>
  on("shm", async (world) => {
    const times = [];
    for (let round = 0; round < 15; round++) {
      const received = world.recv(new Uint8Array(1), world.rank);
      // The background thread goes to sleep meanwhile.
      await sleep(5);
      const start = performance.now();
      await Promise.all([world.send(new Uint8Array(1), world.rank), received]);
      times.push(performance.now() - start);
    }
    return times.toSorted((a, b) => a - b)[7];
  });
