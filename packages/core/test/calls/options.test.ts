// Options that a call ignores, signals that many calls share, and reasons that are no text.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { getEventListeners } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { open } from "../open.js";
import { deferred, solo } from "../solo-backend.js";

function warnings() {
  const spy = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return spy.mock.calls;
}

const x = new Float32Array(1);

test.each([
  ["broadcast", "op", (group) => group.broadcast(x, 0, { op: "sum" })],
  ["allReduce", "tag", (group) => group.allReduceSync(x, { tag: 1 })],
  ["send", "op", (group) => group.send(x, 0, { op: "max" })],
  ["allToAll", "inputSplits", (group) => group.allToAll([x], [x], { inputSplits: [1] })],
  ["allGatherObject", "tag", (group) => group.allGatherObject(1, { tag: 1 })],
  ["split", "kye", (group) => group.split({ color: 0, kye: 1 })],
  ["splitByHost", "timeout", (group) => group.splitByHost({ timeout: 1 })],
  ["a batch's send", "from", (group) => group.batchSendRecv([{ send: x, to: 0, from: 0 }])],
])("%s warns once that it ignores %s", async (owner, option, call) => {
  const [group, printed] = [await open(), warnings()];
  await call(group);
  await call(await group.newGroup([0]));
  expect(printed).toEqual([[`rankwise: ${owner} has no option "${option}", and ignores it`]]);
});

test("an option that is taken, or left undefined, gets no warning", async () => {
  const [group, printed] = [await open(), warnings()];
  await group.broadcast(x, 0, { op: undefined, label: "a", timeoutMs: 1 });
  await group.allToAllSingle(new Float32Array(1), x, { inputSplits: [1], outputSplits: [1] });
  await group.batchSendRecv([{ send: x, to: 0 }], { tag: 1 });
  await group.split({ color: 0, key: 1 });
  expect(printed).toEqual([]);
});

test("a call's timeout is its own, or else its group's as it is then", async () => {
  const backend = solo();
  const world = await open(backend);
  const group = await world.newGroup([0], { timeoutMs: 7 });
  group.barrierSync();
  group.timeoutMs = 8;
  expect(() => (group.timeoutMs = 0)).toThrow("timeoutMs must be a number above 0, but is 0");
  group.barrierSync();
  group.barrierSync({ timeoutMs: 9 });
  world.barrierSync();
  expect(backend.log.map(({ timeoutMs }) => timeoutMs)).toEqual([7, 8, 9, 600_000]);
});

test("calls of many groups share one listener on a signal, which fails them all", async () => {
  const { backend, finish } = deferred();
  const groups = await Promise.all(Array.from({ length: 12 }, () => open(backend)));
  const controller = new AbortController();
  const { signal } = controller;
  const calls = groups.flatMap((group) => [group.barrier({ signal }), group.barrier({ signal })]);
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  controller.abort(new Error("enough"));
  for (const group of groups)
    expect(() => group.barrierSync()).toThrow("aborted the group: enough");
  finish();
  await Promise.all(calls);
  expect(getEventListeners(signal, "abort")).toHaveLength(0);
});

test("a signal that a subscriber aborts as the call starts is not missed", async () => {
  const group = await open(deferred().backend);
  const controller = new AbortController();
  const abort = () => controller.abort();
  subscribe("rankwise:call:start", abort);
  onTestFinished(() => void unsubscribe("rankwise:call:start", abort));
  await expect(group.barrier({ signal: controller.signal })).rejects.toThrow("aborted the group");
});

const refuse = () => {
  throw new Error("no text");
};
const revoked = Proxy.revocable({}, {});
revoked.revoke();

test.each([
  ["no prototype", () => Object.create(null)],
  ["a toString that throws", () => ({ toString: refuse })],
  ["a symbol for a message", () => Object.assign(new Error(), { message: Symbol("why") })],
  ["a revoked proxy", () => revoked.proxy],
])("a reason with %s still aborts, directly or by a signal", async (_, reason) => {
  const aborted = expect.objectContaining({ code: "ERR_DIST_ABORTED" });
  const [direct, signalled] = [await open(), await open()];
  await direct.abort(reason());
  expect(() => direct.barrierSync()).toThrow(aborted);
  const { code } = await signalled.barrier({ signal: AbortSignal.abort(reason()) }).catch((e) => e);
  expect(code).toBe("ERR_DIST_ABORTED");
});

test("shrink refuses a quorum that it does not know, and leaves the group usable", async () => {
  const group = await open();
  await expect(group.shrink({ quorum: "all" })).rejects.toMatchObject({
    code: "ERR_DIST_INVALID_ARGUMENT",
    message: expect.stringContaining(`quorum must be "living" or "strict", but is 'all'`),
  });
  await group.barrier();
});
