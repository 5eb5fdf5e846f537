// The flight recorder, its diagnostics channels and its trace files, on a group of one.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DistError } from "@rankwise/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { open } from "../open.js";
import { deferred, newerSolo, solo } from "../solo-backend.js";

function traceDir(path = "") {
  const dir = mkdtempSync(join(tmpdir(), "trace-"));
  vi.stubEnv("RANKWISE_TRACE_DIR", join(dir, path));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(dir, { recursive: true });
  });
  return dir;
}

const linesOf = (path) =>
  readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("records each kind of call with its number, label, size and times", async () => {
  const group = await open();
  const before = performance.timeOrigin + performance.now();
  await group.allReduce(new Float32Array(6), { label: "grads" });
  group.sendSync(new Int16Array(5), 0);
  group.recvSync(new Int16Array(5), 0);
  await group.batchSendRecv([
    { send: new Float64Array(2), to: 0 },
    { recv: new Float64Array(2), from: 0 },
  ]);
  group.barrierSync();
  group.broadcastObjectSync("x".repeat(1000), 0);

  const calls = group.recentCalls();
  expect(calls).toMatchObject([
    { method: "allReduce", sequence: 1, label: "grads", dtype: "float32", bytes: 24, sync: false },
    { method: "send", sequence: 0, bytes: 10, peer: 0, sync: true },
    { method: "recv", sequence: 0, bytes: 10, peer: 0 },
    { method: "batchSendRecv", bytes: 16, peer: undefined },
    { method: "barrier", sequence: 2, bytes: 0, dtype: undefined },
    { method: "broadcastObject", sequence: 3, bytes: expect.closeTo(1000, -2) },
  ]);
  expect(group.sequence).toBe(3);
  for (const [position, { index, state, startedAt, durationMs }] of calls.entries()) {
    expect([index, state]).toEqual([position + 1, "completed"]);
    expect(startedAt).toBeGreaterThan(before - 1000);
    expect(startedAt + durationMs).toBeLessThan(performance.timeOrigin + performance.now() + 1000);
  }
});

test("records the sizes and senders that a call learns only as it ends", async () => {
  const group = await open(newerSolo());
  await group.scan(new Float64Array(2));
  group.allReduceWithIndexSync(new Float32Array(3), new BigInt64Array(3), { op: "min" });
  await group.allGatherVarying(new Int16Array(5));
  await group.probe("any", { timeoutMs: 0 });
  group.sendSync(new Int8Array(4), 0);
  group.probeSync("any");
  await group.sendObject("x".repeat(1000), 0, { tag: 3 });
  await group.messages().next();
  expect(group.recentCalls()).toMatchObject([
    { method: "scan", sequence: 1, dtype: "float64", bytes: 16 },
    { method: "allReduceWithIndex", sequence: 2, dtype: "float32", bytes: 36 },
    { method: "allGatherVarying", sequence: 3, dtype: "int16", bytes: 10 },
    { method: "probe", sequence: 0, state: "completed", dtype: undefined, peer: undefined },
    { method: "send" },
    { method: "probe", dtype: "int8", bytes: 0, peer: 0 },
    { method: "sendObject", peer: 0 },
    { method: "messages", sequence: 0, peer: 0, bytes: expect.closeTo(1000, -2) },
  ]);
});

test("keeps only the latest calls, and a call that outlives its slot does not spoil it", async () => {
  const { backend, finish } = deferred();
  const group = await open(backend);
  const slow = group.barrier({ label: "slow" });
  expect(group.recentCalls()).toMatchObject([{ state: "pending", durationMs: undefined }]);
  for (let call = 0; call < 1000; call++) group.allReduceSync(new Int32Array(1));
  const calls = group.recentCalls();
  expect(calls.map(({ sequence }) => sequence)).toEqual([...Array(256).keys()].map((n) => n + 746));
  finish();
  await slow;
  expect(group.recentCalls()).toEqual(calls);
});

test("records refusals and failures with their codes, and times a failure even in a burst", async () => {
  const intercept = ({ label }) => {
    if (label === "doomed") throw new DistError("ERR_DIST_TIMEOUT", "too late");
  };
  const group = await open(solo({ intercept }));
  for (let call = 0; call < 5000; call++) group.barrierSync();
  expect(() => group.broadcastSync(new Int8Array(1), 7)).toThrow();
  expect(() => group.barrierSync({ label: "doomed" })).toThrow();
  await expect(group.barrier()).rejects.toThrow();
  expect(group.recentCalls().slice(-3)).toMatchObject([
    { method: "broadcast", state: "failed", code: "ERR_DIST_INVALID_ARGUMENT" },
    { label: "doomed", state: "failed", code: "ERR_DIST_TIMEOUT", durationMs: expect.any(Number) },
    { sequence: 5003, state: "failed", code: "ERR_DIST_TIMEOUT" },
  ]);
});

test.each([
  ["with a clock of its own", new Float64Array(1)],
  ["without one", undefined],
])(
  "after a burst and a pause, a call starts when it does, on a backend %s",
  async (_, callClock) => {
    const backend = solo({ intercept: () => callClock?.fill(performance.now()) });
    const connect = async () => ({ ...(await backend.connect()), callClock });
    const group = await open({ ...backend, connect });
    for (let call = 0; call < 50_003; call++) group.barrierSync();
    await new Promise((resolve) => setTimeout(resolve, 300));
    const before = performance.timeOrigin + performance.now();
    group.barrierSync();
    const { startedAt, durationMs } = group.recentCalls().at(-1);
    expect(startedAt).toBeGreaterThan(before - 100);
    expect(durationMs).toBeGreaterThanOrEqual(0);
  },
);

test("a subscriber hears the end of a call that has outlived its slot", async () => {
  const { backend, finish } = deferred();
  const group = await open(backend);
  const ends = [];
  const listener = ({ label }) => label && ends.push(label);
  subscribe("rankwise:call:end", listener);
  onTestFinished(() => void unsubscribe("rankwise:call:end", listener));
  const slow = group.barrier({ label: "slow" });
  for (let call = 0; call < 300; call++) group.barrierSync();
  finish();
  await slow;
  expect(ends).toEqual(["slow"]);
});

test("publishes the start and the timed end of every call, in a burst too", async () => {
  const world = await open();
  const group = await world.newGroup([0]);
  const events = { start: [], end: [] };
  for (const [name, list] of Object.entries(events)) {
    const listener = (event) => list.push(event);
    subscribe(`rankwise:call:${name}`, listener);
    onTestFinished(() => void unsubscribe(`rankwise:call:${name}`, listener));
  }
  world.barrierSync();
  for (let call = 0; call < 3000; call++) group.barrierSync();

  expect(events.start).toHaveLength(3001);
  expect(events.start[0]).toMatchObject({ state: "pending", group: { id: "0", ranks: [0] } });
  expect(events.end.filter(({ durationMs }) => durationMs >= 0)).toHaveLength(3001);
  expect(events.end.at(-1)).toEqual({ ...group.recentCalls().at(-1), group: events.end[1].group });
  expect(events.end[1].group.id).not.toBe("0");
});

test("a call is in the trace file before it runs", async () => {
  const dir = traceDir();
  let during;
  const intercept = () => (during = linesOf(join(dir, readdirSync(dir)[0])));
  (await open(solo({ intercept }))).barrierSync();
  expect(during).toMatchObject([
    { format: "rankwise-trace", version: 1, rank: 0, size: 1, pid: process.pid, part: 0 },
    { group: "0", ranks: [0] },
    { group: "0", index: 1, method: "barrier", state: "pending" },
  ]);
});

test("a long job keeps its last two parts, each of which can be read alone", async () => {
  const dir = traceDir();
  const group = await open();
  const label = "x".repeat(256);
  for (let call = 0; call < 22_000; call++) group.barrierSync({ label });
  const parts = readdirSync(dir).map((name) => linesOf(join(dir, name)));
  expect(parts.map((lines) => lines.slice(0, 2))).toMatchObject([
    [{ part: 1 }, { ranks: [0] }],
    [{ part: 2 }, { ranks: [0] }],
  ]);
  expect(parts[1].at(-1)).toMatchObject({ sequence: 22_000, state: "completed" });
});

test("a trace folder that cannot be written costs one warning, and not the job", async () => {
  writeFileSync(join(traceDir("file/sub"), "file"), "");
  const warn = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  (await open()).barrierSync();
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/rank 0 stops tracing: .*ENOTDIR/)]]);
});
