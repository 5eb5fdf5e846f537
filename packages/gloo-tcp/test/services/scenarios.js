// What a long-lived service relies on. Each scenario gets a new group of three, and asserts for itself.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { setImmediate, setTimeout } from "node:timers/promises";
import { tensor } from "@rankwise/core";
import { MAX_MESSAGE_BYTES } from "@rankwise/core/backend";
import { failureOf } from "../faults/common.js";

const floats = (count) => new Float32Array(count);
const LARGE = 1 << 18;
const DONE = { done: true, value: undefined };

async function collect(listener) {
  const all = [];
  for await (const message of listener) all.push(message);
  return all;
}

/** The verdict that all get when the calls, by rank, stall. Rank 2 only waits for it. */
async function verdictOf(group, ...calls) {
  const failure = await failureOf(async () => {
    await calls[group.rank]?.();
    await collect(group.messages({ tag: 99 }));
  });
  assert.equal(failure.code, "ERR_DIST_TIMEOUT");
  return failure.message;
}
const SOON = { timeoutMs: 500 };

export const SCENARIOS = {
  async "a listener outlasts the group's timeout, and leaves collectives alone"(group) {
    const timeoutMs = group.timeoutMs;
    group.timeoutMs = 20;
    const next = group.messages().next();
    group.timeoutMs = timeoutMs;
    await setTimeout(250);
    await group.barrier();
    await group.sendObject("late", (group.rank + 1) % 3, { tag: 4, label: "any will do" });
    const from = (group.rank + 2) % 3;
    assert.deepEqual(await next, { done: false, value: { from, tag: 4, value: "late" } });
  },

  async "close ends a listener and a probe, also from within the loop"(group, world) {
    const [idle, probed] = [collect(group.messages({ tag: 1 })), group.probe("any")];
    await group.sendObject(0, group.rank);
    await world.barrier();
    for await (const _ of group.messages()) await group.close();
    assert.deepEqual([await idle, await probed], [[], null]);
  },

  async "a signal, a break and a return lose no message, and leave no listener behind"(group) {
    const stop = new AbortController();
    const stopped = collect(group.messages({ signal: stop.signal }));
    const returned = group.messages();
    const next = returned.next();
    await setImmediate();
    stop.abort();
    await returned.return();
    assert.deepEqual([await stopped, await next, await returned.next()], [[], DONE, DONE]);
    assert.deepEqual(getEventListeners(stop.signal, "abort"), []);
    for (const value of [1, 2, 3]) await group.sendObject(value, group.rank);
    assert.deepEqual(await collect(group.messages({ signal: stop.signal })), []);
    for await (const { value } of group.messages()) if (value === 1) break;
    assert.equal(await group.recvObject("any"), 2);
    assert.equal(group.messagesSync().next().value.value, 3);
  },

  async "signals that race with messages lose none"(group) {
    const count = 300;
    const valueOf = (index) => [index, floats(index % 50 === 0 ? LARGE : 1)];
    for (let index = 0; group.rank === 1 && index < count; index++) {
      await group.sendObject(valueOf(index), 0);
      if (index % 3 === 0) await setTimeout(1);
    }
    for (let index = 0; group.rank === 0 && index < count;) {
      const stop = new AbortController();
      void setImmediate().then(() => stop.abort());
      for await (const { value } of group.messages({ signal: stop.signal }))
        assert.deepEqual(value, valueOf(index++));
    }
    await group.barrier();
  },

  async "a probe that is given up behind a strided send gives null"(group) {
    const strided = tensor(floats(2 * LARGE), { shape: [LARGE], strides: [2] });
    const stop = new AbortController();
    const sent = group.send(strided, group.rank, { tag: 1 });
    const probed = group.probe("any", { signal: stop.signal });
    stop.abort();
    assert.equal(await probed, null);
    await Promise.all([sent, group.recv(floats(LARGE), group.rank, { tag: 1 })]);
  },

  async "a listener ends once the others have closed, with all that they sent"(group) {
    if (group.rank === 0) {
      const values = [...group.messagesSync()].map(({ value }) => value);
      assert.deepEqual(
        values.toSorted((a, b) => a - b),
        [1, 2],
      );
      assert.equal(await group.probe(1), null);
    } else {
      await setTimeout(20 * group.rank);
      await group.sendObject(group.rank, 0);
    }
  },

  async "a rank that closes ends the probe that waits for it, and no other call"(group) {
    if (group.rank === 2) return group.recvObject(0);
    if (group.rank === 1) return group.sendObject(await group.recvObject(0), 0);
    const [probed, next] = [group.probe(2), group.messages().next()];
    await group.sendObject("close", 2);
    assert.equal(await probed, null);
    await group.sendObject("echo", 1);
    assert.equal((await next).value.value, "echo");
  },

  async "an abort is thrown by a listener and by a probe"(group, world) {
    const calls = [collect(group.messages()), group.probe("any")].map((call) =>
      failureOf(() => call),
    );
    await world.barrier();
    if (group.rank === 1) await group.abort();
    calls.push(failureOf(() => collect(group.messages())));
    for (const { code, ranks } of await Promise.all(calls))
      assert.deepEqual({ code, ranks }, { code: "ERR_DIST_ABORTED", ranks: [1] });
  },

  async "a slow listener holds its sender back"(group, world) {
    const [count, value] = [400, new Uint8Array(1 << 16)];
    if (group.rank === 1) {
      let sent = 0;
      const sending = (async () => {
        for (; sent < count; sent++) await group.sendObject(value, 0);
      })();
      for (let before = -1; sent > before; await setTimeout(100)) before = sent;
      assert(sent * value.length <= 8 << 20, `${sent} were sent`);
      await Promise.all([world.barrier(), sending]);
    } else {
      await world.barrier();
    }
    if (group.rank === 0) assert.equal((await collect(group.messages())).length, count);
  },

  async "a rank that only polls sees a message"(group) {
    if (group.rank === 1) await setTimeout(30).then(() => group.send(floats(LARGE), 0, { tag: 3 }));
    if (group.rank !== 0) return;
    let found;
    while (!found) found = group.probeSync("any", { tag: "any", timeoutMs: 0 });
    assert.deepEqual(found, { from: 1, tag: 3, dtype: "float32", length: LARGE });
    group.recvSync(floats(LARGE), 1, { tag: 3 });
  },

  async "an array over the limit is refused by its sender"(group) {
    const huge = tensor(new Uint8Array(1), { shape: [MAX_MESSAGE_BYTES + 1], strides: [0] });
    const { code, message } = await failureOf(() => group.allGatherVarying(huge));
    assert.equal(code, "ERR_DIST_INVALID_ARGUMENT");
    assert.match(message, new RegExp(`over the limit of ${MAX_MESSAGE_BYTES}`));
    await group.barrier();
  },

  async "a receive that times out beside another tag says so"(group) {
    const message = await verdictOf(
      group,
      () => group.recvObject(1).then(() => group.recv(floats(4), 1, { tag: 2, ...SOON })),
      () => group.send(floats(4), 0, { tag: 1 }).then(() => group.sendObject("sent", 0)),
    );
    assert.match(
      message,
      /Rank 0 is in recv\(4 float32, tag 2\), while a message with another tag/,
    );
    assert.match(message, /send\(4 float32, tag 1\) from rank 1/);
  },

  async "so does the large send at its other end"(group) {
    const posted = group.rank === 0 && group.recv(floats(LARGE), "any", { tag: 2 });
    await group.barrier();
    const message = await verdictOf(
      group,
      () => posted,
      () => group.send(floats(LARGE), 0, { tag: 1, ...SOON }),
    );
    assert.match(message, /another tag waits for it: send\(262144 float32, tag 1\) from rank 1/);
  },

  async "a receive that times out beside an object says so"(group) {
    if (group.rank === 1) await group.sendObject(0, 0);
    await group.barrier();
    const message = await verdictOf(group, () => group.recv(floats(4), 1, SOON));
    assert.match(message, /of another kind waits for it: sendObject\(tag 0\) from rank 1/);
  },

  async "two large sends that wait for each other suggest batchSendRecv"(group) {
    const sent = group.rank === 1 && group.send(floats(LARGE), 0);
    await group.barrier();
    const message = await verdictOf(
      group,
      () => group.send(floats(LARGE), 1, SOON),
      () => sent,
    );
    assert.match(message, /start the two together with batchSendRecv/);
  },

  async "a batch of large messages with crossed tags is told of the tags"(group) {
    const swap = (peer, options) => () =>
      group.batchSendRecv(
        [
          { send: floats(LARGE), to: peer, tag: 1 },
          { recv: floats(LARGE), from: peer, tag: 2 },
        ],
        options,
      );
    const swapped = group.rank === 1 && swap(0)();
    await group.barrier();
    assert.match(await verdictOf(group, swap(1, SOON), () => swapped), /with another tag/);
  },

  async "the parts of a batch that have ended give no hint"(group) {
    const sent =
      group.rank === 1 &&
      Promise.all([group.send(floats(1), 0, { tag: 1 }), group.send(floats(LARGE), 0)]);
    await group.barrier();
    const steps = [
      { recv: floats(1), from: 1, tag: 1 },
      { send: floats(1), to: 1 },
      { recv: floats(1), from: 2 },
    ];
    const message = await verdictOf(
      group,
      () => group.batchSendRecv(steps, SOON),
      () => sent,
    );
    assert.doesNotMatch(message, /waits for it/);
  },

  async "a plain timeout gives no hint, and blames a rank that only listens"(group) {
    const message = await verdictOf(group, () => group.recv(floats(4), 1, SOON));
    assert.match(message, /held up by rank 1:/);
    assert.doesNotMatch(message, /waits for it|batchSendRecv/);
  },
};
