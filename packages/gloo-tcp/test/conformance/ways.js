// Rank functions for the ways of making a call: labelled, awaited, bound to a core, or by the thousand.
import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { execFileSync } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { initProcessGroup, tensor } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { block, failureOf } from "../faults/common.js";
import { onEachTransport, range } from "./ranks.js";
import { OWN_SIZES } from "./sizes.js";

/** Each asserts its own results, on a group of 3 of its own. */
export const WAYS = {
  async "more labels than any table holds, of every length, in an order that reuses slots"(group) {
    const x = new Float64Array(1);
    for (let call = 0; call < 6000; call++) {
      const label = `${call % 5000}`.padEnd(call % 257, "é");
      if (call % 2) group.allReduceSync(x.fill(call), { label });
      else await group.allReduce(x.fill(call), { label });
      assert.equal(x[0], 3 * call);
    }
  },

  async "labels that both ends know well still have to agree"(group) {
    for (const label of ["left", "right", "left", "right"]) group.barrierSync({ label });
    const label = group.rank === 2 ? "right" : "left";
    const { code, ranks, message } = await failureOf(() => group.barrierSync({ label }));
    assert.deepEqual([code, ranks], ["ERR_DIST_MISMATCH", [2]]);
    assert.match(message, /label "left"[^]*label "right"/);
  },

  async "a send's label is named though its text came with an earlier message"(group) {
    const x = new Int8Array(1);
    const { code, message } = await failureOf(() => {
      for (const label of group.rank === 1 ? ["sent", "wanted"] : [])
        group.recvSync(x, 0, { label });
      for (const label of group.rank === 0 ? ["sent", "sent"] : []) group.sendSync(x, 1, { label });
      group.barrierSync();
    });
    assert.equal(code, "ERR_DIST_MISMATCH");
    assert.match(message, /label "sent"[^]*label "wanted"/);
  },

  async "the engine counts the calls of each way"(group) {
    const x = new Float32Array(2);
    group.allReduceSync(x);
    group.allReduceSync(x, { label: "a" });
    await group.allReduce(x, { label: "b" });
    await group.allGatherObject(0, { label: "c" });
    await group.barrier();
    const { calls, labelledCalls, asyncCalls } = group.details["gloo-tcp"];
    assert.deepEqual([calls, labelledCalls, asyncCalls], ["5", "3", "3"]);
  },

  async "a call that nobody waits for is finished by the engine's thread"(group) {
    const alone = await group.newGroup([group.rank]);
    const x = new Float32Array(1 << 20);
    const finished = () => Number(alone.details["gloo-tcp"].callsFinishedInBackground);
    // These lead the engine to expect a wait. The scheduler decides which thread ends any one call.
    for (let call = 0; call < 100 || finished() === call; call++) {
      assert.ok(call < 10_000, "the thread that awaits a call can finish it");
      await alone.allReduce(x);
    }
    for (let before = finished(), call = 0; finished() === before; call++) {
      assert.ok(call < 100);
      void alone.allReduce(x);
      block(20);
    }
  },

  async "a rank in a tight loop on another group still reads what it is sent"(group) {
    const [pair, alone] = [await group.newGroup([0, 1]), await group.newGroup([group.rank])];
    const x = new Int8Array(1);
    // Past the ring's end, so that the sends need this rank's engine to read.
    if (group.rank === 1) for (let sent = 0; sent < 5000; sent++) pair.sendSync(x, 0);
    if (group.rank === 1) pair.sendSync(x.fill(1), 0, { tag: 1 });
    if (group.rank !== 0) return;
    const last = pair.recv(x, 1, { tag: 1 });
    while (Atomics.load(x, 0) === 0) alone.barrierSync();
    await last;
  },

  async "a subscriber to ends has the caller's context, and may wait for another call"(group) {
    const context = new AsyncLocalStorage();
    const { rank } = group;
    const [a, b] = ["a", "b"].map((label) => () => group.recv(new Int8Array(1), rank, { label }));
    const seen = [];
    const onEnd = ({ method, label }) => {
      if (method === "recv" && label === "a") seen.push(context.getStore(), group.waitSync(second));
    };
    subscribe("rankwise:call:end", onEnd);
    const first = context.run("first", a);
    const second = b();
    for (const label of ["a", "b"]) group.sendSync(new Int8Array(1), rank, { label });
    group.waitSync(second);
    await first;
    unsubscribe("rankwise:call:end", onEnd);
    assert.deepEqual(seen, ["first", rank]);
  },

  async "timers run during a loop of large awaited calls"(group) {
    const x = new Float32Array(OWN_SIZES.bytes.kInlineBytes);
    let fired = false;
    setTimeout(() => (fired = true), 20);
    do await group.allReduce(x.fill(Number(fired)), { op: "min" });
    while (x[0] === 0);
  },

  async "a later send does not overtake a strided one that is still being packed"(group) {
    const side = Math.sqrt(4 * OWN_SIZES.bytes.kCopySliceBytes);
    const matrix = new Uint16Array(side * side).map((_, index) => Math.floor(index / side));
    if (group.rank === 0) {
      const transposed = tensor(matrix, { shape: [side, side], strides: [1, side] });
      await Promise.all([group.send(transposed, 1), group.send(Uint16Array.of(7), 1)]);
    } else if (group.rank === 1) {
      const small = new Uint16Array(1);
      await Promise.all([group.recv(matrix, 0), group.recv(small, 0)]);
      assert.ok(matrix.every((value, index) => value === index % side));
      assert.equal(small[0], 7);
    }
  },

  async "a permuted view that ends in partial tiles is read and written in order"(group) {
    const [depth, rows, columns] = [3, 101, 259];
    const layout = { shape: [depth, rows, columns], strides: [rows, 1, depth * rows] };
    const stored = Int32Array.from(range(depth * rows * columns));
    const inOrder = stored.map((at) => Math.floor(at / columns) + (at % columns) * depth * rows);
    const received = new Int32Array(stored.length);
    if (group.rank === 0) {
      await group.send(tensor(stored, layout), 1);
      await group.recv(tensor(received, layout), 1);
      assert.deepEqual(received, stored);
    } else if (group.rank === 1) {
      await group.recv(received, 0);
      assert.deepEqual(received, inOrder);
      await group.send(inOrder, 0);
    }
  },

  async "50,000 tags are matched in reverse, whichever end comes first"(group) {
    const tags = range(50_000);
    const values = Int32Array.from(tags);
    const at = (array, tag) => array.subarray(tag, tag + 1);
    for (const first of [0, 1]) {
      const received = new Int32Array(tags.length);
      const start = [
        () => tags.map((tag) => group.send(at(values, tag), 1, { tag })),
        () =>
          tags
            .toReversed()
            .map((tag) => group.recv(at(received, tag), tag % 2 ? 0 : "any", { tag })),
        () => [],
      ][group.rank];
      if (group.rank !== first) await group.barrier();
      const calls = start();
      if (group.rank === first) await group.barrier();
      await Promise.all(calls);
      if (group.rank === 1) assert.deepEqual(received, values);
    }
  },

  async "receives from one rank and from any take a tag's messages in the order posted"(group) {
    const received = range(4).map(() => new Int8Array(1));
    const sources = group.rank === 1 ? ["any", 0, "any", 0] : [];
    const receives = sources.map((from, index) => group.recv(received[index], from));
    await group.barrier();
    if (group.rank === 0) for (const value of range(4)) group.sendSync(Int8Array.of(value), 1);
    assert.deepEqual(await Promise.all(receives), sources.fill(0));
    if (group.rank === 1)
      assert.deepEqual(
        received.flatMap((x) => [...x]),
        range(4),
      );
  },
};

/** Gives each way's failed assertion or null, by transport and name. */
export const ways = () =>
  onEachTransport(async (world) => {
    const outcomes = {};
    for (const [name, run] of Object.entries(WAYS)) {
      const group = await world.newGroup([0, 1, 2]);
      outcomes[name] = (await failureOf(() => run(group)))?.stack ?? null;
      await world.barrier();
    }
    return outcomes;
  });

/** Binds itself to one of its cores, as mpirun would have, and gives what the engine then counts. */
export async function bound({ rank, args: { apart } }) {
  const [, list] = /^Cpus_allowed_list:\s*(.+)/m.exec(readFileSync("/proc/self/status", "utf8"));
  const core = list.split(/[,-]/).at(apart && rank === 1 ? -1 : 0);
  execFileSync("taskset", ["-cp", core, `${process.pid}`]);
  const world = await initProcessGroup({ backend: glooTcp() });
  const { coresOnHost } = world.details["gloo-tcp"];
  await world.close();
  return coresOnHost;
}

export async function manyWait() {
  const world = await initProcessGroup({ backend: glooTcp() });
  const x = new Int8Array(1);
  const { signal } = new AbortController();
  const receives = range(2000).map((tag) => world.recv(x, 0, { tag, signal, timeoutMs: 2000 }));
  await Promise.allSettled(receives);
  await world.close();
}

/** Gives the record of a call that times out after a burst and a pause, and the times around it. */
export async function failsAfterPause() {
  const world = await initProcessGroup({ backend: glooTcp() });
  const now = () => performance.timeOrigin + performance.now();
  for (let call = 0; call < 200_005; call++) world.barrierSync();
  // Three of the engine's ticks, and ten times the error that the test allows.
  block(300);
  const before = now();
  await failureOf(() => world.recvSync(new Int8Array(1), 0, { timeoutMs: 100 }));
  const after = now();
  await world.close();
  return { ...world.recentCalls().at(-1), before, after };
}

/** Packing takes seconds, which is longer than the heartbeat timeout. */
export async function hugeTransposed({ rank }) {
  const world = await initProcessGroup({ backend: glooTcp({ heartbeatTimeoutMs: 1500 }) });
  const side = 2 ** 15;
  const matrix = new Uint8Array(side * side).fill(rank === 0 ? 1 : 0);
  let turns = 0;
  const timer = setInterval(() => turns++, 10);
  if (rank === 0) await world.send(tensor(matrix, { shape: [side, side], strides: [1, side] }), 1);
  else await world.recv(matrix, 0);
  clearInterval(timer);
  await world.close();
  return { turns, last: matrix.at(-1) };
}
