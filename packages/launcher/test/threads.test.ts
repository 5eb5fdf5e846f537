// What is particular to spawn() with threads. spawn.test.ts has what it shares with processes.
import { dirname, join } from "node:path";
import { spawn } from "@rankwise/launcher";
import { expect, test } from "vitest";
import { BIN, fixture, Program, script, tempDir } from "./harness.js";

const JOBS = fixture("threaded.js");

const sharedInts = (length) => new Int32Array(new SharedArrayBuffer(4 * length));

/** Runs a program that prints what its one spawn() gives, and must then exit by itself. */
function runCaller(module, options, settings?) {
  const caller = script(`
    import { spawn } from ${JSON.stringify(new URL("../dist/index.js", import.meta.url))};
    const outcome = await spawn(${JSON.stringify(module)}, ${JSON.stringify({ ...options, threads: true })})
      .then((results) => ({ results }), ({ rank, stack }) => ({ rank, stack }));
    console.log(JSON.stringify(outcome));`);
  return new Program([process.execPath, caller], settings).result();
}

test("jobs that run at once share memory with their caller, and no variables", async () => {
  const module = script(`export default (_, { counts }) => {
    Atomics.add(counts, rank, Number(env.WORLD_SIZE));
    env.SET_BY_A_RANK = "1";
    return counts;
  };`);
  const [counts, before] = [sharedInts(3), { ...process.env }];
  const jobs = [2, 3].map((nprocs) => spawn(module, { nprocs, threads: true, args: [{ counts }] }));
  const [[returned]] = await Promise.all(jobs);
  returned[2] += 10;
  expect([...counts]).toEqual([5, 5, 13]);
  expect({ ...process.env }).toEqual(before);
});

test("the threads of one process form groups and subgroups, and each leaves a trace", async () => {
  const dir = tempDir();
  const env = { RANKWISE_TRACE_DIR: dir };
  const { status, records } = await runCaller(JOBS, { nprocs: 3, args: ["subgroups"] }, { env });
  const [{ results }] = records;
  expect(status).toBe(0);
  expect(results).toEqual(
    [[0, 2], [1], [0, 2]].map((members) => ({ pid: results[0].pid, sums: [6, 6], members })),
  );
  const merging = new Program([process.execPath, BIN, "trace", join(dir, "trace.json"), dir]);
  expect((await merging.result()).report).toMatch(/ allReduce +[\d.]+ +3 /);
});

test("a thread that exits is a lost rank to the others", async () => {
  const lost = sharedInts(2);
  await expect(spawn(JOBS, { nprocs: 3, threads: true, args: ["loss", lost] })).rejects.toThrow(
    "rank 2 exited before its function returned",
  );
  expect([...lost]).toEqual([2, 2]);
});

test("ranks that are blocked in Sync calls are stopped, and lose no output", async () => {
  const { status, stdout, records } = await runCaller(JOBS, { nprocs: 3, args: ["deadlock"] });
  expect(status).toBe(0);
  expect(records).toEqual([{ rank: 2, stack: expect.stringMatching(/widgets\n.*deadlock/) }]);
  expect(stdout.match(/^\[rank \d\] (first|last)$/gm)).toHaveLength(6);
});

test("a TypeScript module runs through tsx, whatever NODE_OPTIONS has for the process", async () => {
  const module = script("enum Kind { Typed = 7 } export default () => Kind.Typed;", "worker.mts");
  const settings = { cwd: dirname(JOBS), env: { NODE_OPTIONS: "--title=caller" } };
  expect((await runCaller(module, { nprocs: 1 }, settings)).records).toEqual([{ results: [7] }]);
});

test("a rank can spawn threads of its own", async () => {
  const module = script(`
    import { spawn } from ${JSON.stringify(new URL("../dist/index.js", import.meta.url))};
    export default (_, isInner) =>
      isInner ? console.log("é") : spawn(import.meta.url, { nprocs: 1, threads: true, args: [true] });`);
  expect((await runCaller(module, { nprocs: 1 })).stdout).toContain("[rank 0] [rank 0] é\n");
});
