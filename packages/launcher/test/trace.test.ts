// `rankwise run --trace` on real jobs, and `rankwise trace` on files with known times.
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chargeWaits } from "../lib/trace/charges.js";
import { readJobs } from "../lib/trace/parts.js";
import { summarize } from "../lib/trace/summary.js";
import { BIN, Program, fixture, runCommand, tempDir } from "./harness.js";

async function withTrace(command) {
  const file = join(tempDir(), "trace.json");
  const result = await new Program(command(file)).result();
  const events = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).traceEvents : [];
  const names = events.filter(({ name }) => name === "process_name");
  const slicesOf = (rank) => {
    const { pid } = names.find(({ args }) => args.name.includes(`rank ${rank} `));
    return events.filter((event) => event.ph === "X" && event.pid === pid);
  };
  return { ...result, file, events, slicesOf };
}

const runTraced = (scenario) =>
  withTrace((file) =>
    runCommand(`--nproc-per-node 3 --trace ${file}`, fixture("traced.js"), scenario),
  );

const merge = (...dirs) => withTrace((file) => [process.execPath, BIN, "trace", file, ...dirs]);

/** One rank's file, with a call for each `[start, duration, fields]`. */
function part(rank, calls, { version = 1, job = "j", tail = "", size = 2, number = 0 } = {}) {
  const dir = tempDir();
  const lines = [
    { format: "rankwise-trace", version, job, rank, size, host: "h", pid: 9, part: number },
    { group: "0", ranks: [...Array(size).keys()] },
    ...calls.map(([start, durationMs, fields], position) => ({
      group: "0",
      index: position + 1,
      method: "allReduce",
      sequence: position + 1,
      label: "",
      bytes: 2 ** 20,
      state: "completed",
      startedAt: 1e12 + start,
      durationMs,
      ...fields,
    })),
  ];
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  writeFileSync(join(dir, `j.${rank}.0.jsonl`), text + tail);
  return dir;
}

const batch = (to, from) => ({ method: "batchSendRecv", sequence: 0, to, from });
const called = (method, peer?, rest?) => ({ method, sequence: 0, peer, ...rest });
const send = (peer, rest?) => called("send", peer, rest);
const recv = (peer, rest?) => called("recv", peer, rest);
const PENDING = { state: "pending" };

test("a job's ranks are merged, its straggler is named, and nothing else is left", async () => {
  const { status, report, file, events, slicesOf } = await runTraced("straggler");
  expect(status).toBe(0);
  for (const rank of [0, 1, 2]) {
    const steps = slicesOf(rank).filter(({ name }) => name === "allReduce step");
    expect(steps.map(({ args }) => [args.sequence, args.bytes, args.state])).toEqual([
      [2, 4000, "completed"],
      [3, 4000, "completed"],
    ]);
  }
  expect(events.map(({ args }) => args.name)).toContain("group [2, 0]");
  expect(report).toMatch(/operation +total ms.*\n.* allReduce +[\d.]+ +6 /);
  expect(report).toMatch(/the others waited for.*\n.* rank 1 /);
  expect(readdirSync(join(file, ".."))).toEqual(["trace.json"]);
});

test("ranks that are killed, stopped in a Sync call, or failed by a loss are all there", async () => {
  const { status, report, slicesOf } = await runTraced("crash");
  expect(status).not.toBe(0);
  expect(slicesOf(2).map(({ name }) => name)).toEqual(["barrier"]);
  expect(slicesOf(0).at(-1).name).toBe("recv (unfinished)");
  expect(slicesOf(1).at(-1).name).toBe("recv (ERR_DIST_PEER_LOST)");
  expect(report).toMatch(/rank 0 ended during recv/);
});

test("adds up time by operation and by the rank that came last", async () => {
  const { report } = await merge(
    part(0, [
      [0, 31],
      [50, 1],
      [60, 4, recv(1, { bytes: 0 })],
    ]),
    part(1, [
      [30, 1],
      [40, 11],
    ]),
  );
  const rows = report.split("\n").map((line) => line.split(/ {2,}/).slice(1));
  expect(rows.slice(2)).toEqual([
    ["allReduce", "44.0", "4", "11.000", "31.000", "4.000"],
    ["recv", "4.0", "1", "4.000", "4.000", "0.000"],
    ["the others waited for", "total ms", "times"],
    ["rank 1", "34.0", "2"],
    ["rank 0", "10.0", "1"],
  ]);
});

test("a slow rank in a chain of batches is listed first", async () => {
  const { report, slicesOf } = await runTraced("batches");
  expect(slicesOf(1).slice(-2)).toMatchObject([
    { args: { to: [], from: [2] } },
    { args: { to: [0], from: [] } },
  ]);
  expect(report).toMatch(/the others waited for.*\n.* rank 2 /);
});

// oxfmt-ignore
test.each([
  ["a chain of receives", { 0: 200, 1: 1 }, [
    [[100, 1, send(1)]],
    [[0, 101, recv(0)], [101, 1, send(2)]],
    [[0, 102, recv(1)]],
  ]],
  ["a chain of sends that need their receives", { 2: 198, 1: 1 }, [
    [[0, 102, send(1)]],
    [[1, 100, send(2)], [100, 2, recv(0)]],
    [[100, 1, recv(1)]],
  ]],
  ["batches, and not a receiver that a small send did not need", { 1: 50 }, [
    [[0, 51, batch([2], [1])]],
    [[50, 1, batch([0], [])]],
    [[90, 1, batch([], [0])]],
  ]],
  ["a collective whose last rank was receiving", { 0: 20, 1: 2 }, [
    [[10, 1, send(1)], [11, 1, { sequence: 1 }]],
    [[0, 11, recv(0)], [11, 1, { sequence: 1 }]],
    [[-1, 13]],
  ]],
  ["a rank that posts its receive early, and then is slow", { 1: 98, 0: 1 }, [
    [[1, 1, send(1)], [2, 99, recv(1)]],
    [[0, 100, recv(0)], [100, 1, send(0)]],
  ]],
  ["a chain that hangs", { 2: 200 }, [
    [[0, 100, recv(1, PENDING)]],
    [[0, 100, recv(2, PENDING)]],
    [],
  ]],
  ["a deadlock", { 1: 100, 0: 100 }, [[[0, 100, recv(1, PENDING)]], [[0, 100, recv(0, PENDING)]]]],
  ["a listener, whose messages pair with objects and not with tensors", { 1: 30 }, [
    [[0, 11, called("messages", 1)], [20, 21, called("recvObject", 1)], [50, 9, called("messages")]],
    [[-5, 1, send(0)], [10, 1, called("sendObject", 0)], [40, 1, called("sendObject", 0)]],
  ]],
  ["a receive, and not the probes before it", { 1: 20 }, [
    [[0, 5, called("probe")], [5, 6, called("probe", 1)], [11, 1, recv(1)], [20, 21, recv(1)]],
    [[10, 0, send(0)], [40, 1, send(0)]],
  ]],
  ["a rank that is late while it listens and probes", { 1: 100 }, [
    [[0, 100, recv(1, PENDING)]],
    [[0, 100, called("messages", undefined, PENDING)], [0, 100, called("probe", 2, PENDING)]],
    [],
  ]],
  ["a collective whose sizes differ by rank", { 1: 7 }, [
    [[0, 8, { method: "allGatherVarying", bytes: 4 }]],
    [[7, 1, { method: "allGatherVarying", bytes: 400 }]],
  ]],
  ["ranks that dropped their oldest calls", { 1: 10 }, [
    [[20, 11, recv(1)]],
    [[5, 1, send(0)], [30, 1, send(0)]],
  ], 1],
])("charges the waits of %s", (_, expected, ranks, number = 0) => {
  const paths = ranks.map((calls, rank) =>
    join(part(rank, calls, { size: ranks.length, number }), `j.${rank}.0.jsonl`),
  );
  const rows = summarize(readJobs(paths)).join("\n").matchAll(/^rank (\d) +([\d.]+)/gm);
  expect(Object.fromEntries(Array.from(rows, ([, rank, ms]) => [rank, +ms]))).toEqual(expected);
});

test("a pending listener or probe is no hang, unlike a receive from any rank", () => {
  const calls = ["messages", "probe", "recvObject"].map((method) => [
    0,
    9,
    called(method, undefined, PENDING),
  ]);
  expect(summarize(readJobs([join(part(0, calls), "j.0.0.jsonl")])).slice(1)).toEqual([
    expect.stringMatching(/^recvObject /),
    "rank 0 ended during recvObject",
  ]);
});

test("a hang is followed through a chain of 10,000 ranks", () => {
  const wait = { start: 0, end: 1, isAnswered: false };
  const waits = Array.from({ length: 10_000 }, (_, rank) => ({ ...wait, rank, peers: [rank + 1] }));
  expect(chargeWaits(waits)).toEqual(waits.map(() => ({ rank: 10_000, ms: 1 })));
});

test("names a rank that never came, and ignores a line that its death cut short", async () => {
  const failed = { state: "failed", code: "ERR_DIST_PEER_LOST", label: "x" };
  const { report, slicesOf } = await merge(
    part(0, [
      [0, 1],
      [2, 7, failed],
    ]),
    part(1, [[0, 1]], { tail: '{"group":"0","ind' }),
  );
  expect(report).toContain('rank 1 never called allReduce #2 "x", in which rank 0 waited');
  expect(slicesOf(0)[1]).toMatchObject({
    name: "allReduce x (ERR_DIST_PEER_LOST)",
    ts: 2e3,
    dur: 7e3,
  });
});

test("calls in flight together get separate tracks, which are used again", async () => {
  const { slicesOf } = await merge(
    part(0, [
      [0, 5],
      [1, 9],
      [6, 1],
    ]),
  );
  const [first, second, third] = slicesOf(0).toSorted((a, b) => a.ts - b.ts);
  expect(second.tid).not.toBe(first.tid);
  expect(third.tid).toBe(first.tid);
});

test("the attempts of a job that restarted are worlds of their own, oldest first", async () => {
  const { events } = await merge(part(1, [[9, 1]], { job: "a" }), part(0, [[0, 1]], { job: "b" }));
  const names = events.filter(({ name }) => name === "process_name").map(({ args }) => args.name);
  expect(names).toEqual(["world 1, rank 0 (h, pid 9)", "world 2, rank 1 (h, pid 9)"]);
});

test.each([
  [
    "null",
    () => part(0, [], { tail: "null\n" }),
    /line 3 of .*jsonl is neither a group nor a call/,
  ],
  ["a stray call", () => part(0, [[0, 1, { group: "7" }]]), /line 3 of .*jsonl is neither/],
  ["no file", tempDir, /no rank has left a file in /],
])("a folder with %s is refused, and no trace is written", async (_, folder, message) => {
  const { status, report, file } = await merge(folder());
  expect([status, existsSync(file)]).toEqual([1, false]);
  expect(report).toMatch(message);
});

test("a job that cannot start leaves no folder", async () => {
  const { status, file } = await withTrace((path) =>
    runCommand(`--trace ${path} --log-dir ${BIN}/logs`, "true"),
  );
  expect([status, readdirSync(join(file, ".."))]).toEqual([1, []]);
});

test("refuses a newer format, and a trace that cannot be written before the job starts", async () => {
  expect(await merge(part(0, [], { version: 2 }))).toMatchObject({
    status: 1,
    report: expect.stringMatching(/version 2 of the trace format.*Upgrade @rankwise\/launcher/),
  });
  const command = runCommand(`--trace ${tempDir()}`, fixture("describe.js"));
  expect(await new Program(command).result()).toMatchObject({
    status: 1,
    stdout: "",
    report: expect.stringMatching(/cannot write the trace .*: it is not a file/),
  });
});
