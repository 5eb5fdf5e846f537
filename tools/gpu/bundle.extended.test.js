// The bundle, unpacked away from the repository and run on the doubles of CUDA and NCCL.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CONFORMANCE_CASES, FAILURE_CASES } from "@rankwise/core/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { doublesEnv } from "rankwise-test-utils/nccl-doubles";
import { outsidePrefix, outsideProgram } from "rankwise-test-utils/outside";

const folder = mkdtempSync(join(tmpdir(), "rankwise-gpu-"));
const archive = join(folder, "bundle.tar.gz");
const unpacked = (path) => join(folder, "rankwise-gpu", path);
const doubles = await doublesEnv();
// A busy machine must not run out of time.
const BRIEFLY = ["--max-bytes=1024", "--max-calls=3", "--deadline=3600"];
const SCENARIOS = 10;
const ALL = CONFORMANCE_CASES.length;
/** How many pairs of cases, async and Sync, nccl has no part in. */
const SKIPPED = { cuda: 33, host: 11, oneRank: 39 };
const passedExcept = (pairs, kinds) => ["passed", kinds * (ALL / 2 - pairs), 0, kinds * pairs];

beforeAll(() => {
  const bundle = fileURLToPath(new URL("bundle.js", import.meta.url));
  execFileSync(process.execPath, [bundle, "--out", archive]);
  execFileSync("tar", ["-xzf", archive, "-C", folder]);
});
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args, env) =>
  spawnSync(unpacked("run"), args, {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin", ...doubles, DOUBLE_GPUS: "1", ...env },
    encoding: "utf8",
  });

/** Swaps one of the bundle's modules for the rest of a test. */
function replace(path, source) {
  const original = readFileSync(unpacked(path));
  onTestFinished(() => writeFileSync(unpacked(path), original));
  writeFileSync(unpacked(path), source);
}

/** Each step's verdict, and how many of its cases passed, failed and were skipped, by its title. */
function stepsOf(report) {
  const lines = report.matchAll(/^- (\w+): (.*) \((\d+) passed, (\d+) failed, (\d+) skipped,/gm);
  return Object.fromEntries(
    [...lines].map(([, verdict, title, ...counts]) => [title, [verdict, ...counts.map(Number)]]),
  );
}

function expectTotalsToAddUp(report) {
  const steps = Object.values(stepsOf(report));
  const sum = (column) => steps.reduce((total, step) => total + step[column], 0);
  expect(report.trimEnd().split("\n").at(-1)).toMatch(
    `${sum(1)} passed, ${sum(2)} failed, ${sum(3)} skipped`,
  );
}

/** A process that has ended stays listed until its new parent reaps it. */
const isRunning = (pid) =>
  existsSync(`/proc/${pid}`) && !/^State:\tZ/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));

test("it is under 60 MiB", () => {
  expect(statSync(archive).size).toBeLessThan(60 * 2 ** 20);
});

test("on one GPU, it tests 1 to 4 ranks, times them beside PyTorch, and counts what it skips", () => {
  const torch = ["--python", outsideProgram("python", "pytorch"), "--torch-backend=gloo"];
  const { status, stdout, stderr } = run([...torch, ...BRIEFLY], {
    RANKWISE_NVRTC_LIBRARY: "/no/nvrtc",
  });
  expect(status, stdout + stderr).toBe(0);
  const half = passedExcept(SKIPPED.cuda, 1);
  const scenarios = ["passed", SCENARIOS, 0, 0];
  expect(stepsOf(stdout)).toEqual({
    "scenarios, 1 rank": ["passed", 2, 0, 1],
    "scenarios, 3 ranks sharing a GPU": scenarios,
    "scenarios, 4 ranks sharing a GPU, checkCalls off": scenarios,
    "conformance, 1 rank": passedExcept(SKIPPED.oneRank, 2),
    "conformance, 2 ranks sharing a GPU, host arrays, checkCalls off": passedExcept(
      SKIPPED.host,
      1,
    ),
    "conformance, 3 ranks sharing a GPU": half,
    "conformance, 4 ranks sharing a GPU, checkCalls off": half,
    "failures, 3 ranks sharing a GPU": ["passed", FAILURE_CASES.length / 2, 0, 0],
    "gradients, 3 ranks sharing a GPU": ["passed", expect.toSatisfy((n) => n > 100), 0, 0],
    "timing, 1 rank": ["passed", 3, 0, 0],
    "timing, 2 ranks sharing a GPU": ["passed", 3, 0, 0],
    "scenarios, several GPUs": ["skipped", 0, 0, SCENARIOS],
    "scenarios, several GPUs, checkCalls off": ["skipped", 0, 0, SCENARIOS],
    "conformance, several GPUs": ["skipped", 0, 0, ALL],
    "gradients, several GPUs": ["skipped", 0, 0, 1],
    "timing, several GPUs": ["skipped", 0, 0, 3],
  });
  expect(stdout).toContain("as the host has no NVRTC: calls between CUDA C kernels");
  expect(stdout).toMatch(/as the backend refuses their calls: \d+ cases/);
  expect(stdout).toMatch(/as they do not apply to this backend or size: .*min and max keep a NaN/);
  expectTotalsToAddUp(stdout);
  expect(stdout).toMatch(/Beside PyTorch .* with gloo/);
  // Two layouts, three calls and three sizes, each with three times and a ratio.
  expect(stdout.match(/^\| +\w+ \| +\d+ (\| +[\d.]+ ){4}\|$/gm)).toHaveLength(18);
}, 400_000);

test("on several GPUs it uses them all, and without PyTorch it skips PyTorch", () => {
  const args = ["--steps=GPUs$", "--python=/no/python", ...BRIEFLY];
  const { status, stdout, stderr } = run(args, { DOUBLE_GPUS: "2" });
  expect(status, stdout + stderr).toBe(0);
  expect(stepsOf(stdout)).toEqual({
    "scenarios, 2 ranks on 2 GPUs": ["passed", SCENARIOS, 0, 0],
    "conformance, 2 ranks on 2 GPUs": passedExcept(SKIPPED.cuda, 2),
    "gradients, 2 ranks on 2 GPUs": ["passed", expect.any(Number), 0, 1],
    "timing, 2 ranks on 2 GPUs": ["passed", 2, 0, 1],
  });
  expect(stdout).toMatch(/skipped, as --python cannot run it \(.*ENOENT[^]*\| allGather .* – \|/);
});

test("with NVRTC, it runs the kernel in CUDA C too", () => {
  const nvrtc = join(outsidePrefix("cuda"), "lib", "libnvrtc.so.12");
  const { stdout } = run(["--steps=scenarios, 1 rank"], { RANKWISE_NVRTC_LIBRARY: nvrtc });
  expect(stepsOf(stdout), stdout).toEqual({ "scenarios, 1 rank": ["passed", 3, 0, 0] });
});

test("wrong results and crashes are reported, the later cases run, and it exits with 1", () => {
  replace(
    "tools/gpu/host/scenarios/index.js",
    `import { assertFilled, checkSum, filled } from "./helpers.js";
     export const FOR_ONE_RANK = {
       crashes: () => process.exit(6),
       passes: (world) => checkSum(world, "a sum"),
       "is wrong": () => assertFilled(filled(3, 1), 2, "x"),
       "fails at exit": () => process.once("exit", () => (process.exitCode = 9)),
     };
     export const FOR_SEVERAL_RANKS = {};`,
  );
  replace(
    "packages/nccl/test/ranks/conformance.js",
    `export default async function ({ rank, size, args: { names }, tell }) {
       if (size === 1) process.exit(5);
       await tell(names[0], { faults: rank === 1 ? ["a wrong sum"] : [] });
       for (const name of names.slice(1)) await tell(name, { faults: [], skipped: rank && "idle" });
     }`,
  );
  replace("packages/autograd/test/gradients/nccl-ranks.js", "process.exit(7);");
  const steps = "--steps=1 rank|conformance, 2|gradients, 3";
  const { status, stdout } = run(["--only=tests", steps, ...BRIEFLY]);
  expect(status).toBe(1);
  expect(stepsOf(stdout)).toEqual({
    "scenarios, 1 rank": ["FAILED", 2, 3, 0],
    "conformance, 1 rank": ["FAILED", 0, 3, ALL - 3],
    "conformance, 2 ranks sharing a GPU, host arrays, checkCalls off": [
      "FAILED",
      ALL / 2 - 1,
      1,
      0,
    ],
    "gradients, 3 ranks sharing a GPU": ["FAILED", 0, 1, 0],
  });
  expect(stdout).toMatch(/^crashes: .*\nrank 0 exited with 6/m);
  expect(stdout).toMatch(/^is wrong: .*\nrank 0 threw .*element 0 of x is 1, not 2/m);
  expect(stdout).toMatch(/^closing: .*\nrank 0 exited with 9/m);
  expect(stdout).toContain("skipped, as 3 cases in a row crashed or hung");
  expect(stdout).toContain(`${CONFORMANCE_CASES[0]}: rank 1: a wrong sum`);
  expect(stdout).toMatch(/^the suite: .*\nrank 0 exited with 7/m);
  expectTotalsToAddUp(stdout);
});

describe("when ranks hang", () => {
  const pids = join(folder, "pids");
  const hangingRank = (hang) => `
    import { appendFileSync } from "node:fs";
    appendFileSync(${JSON.stringify(pids)}, process.pid + " ");
    console.error("stuck here");
    ${hang};`;
  const BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)";
  // Only SIGKILL ends a stopped process.
  const STOP = 'process.kill(process.pid, "SIGSTOP")';

  test("other steps get their turn, the report ends by the deadline, and no rank is left", async () => {
    const hang = `process.env.WORLD_SIZE === "1" ? ${STOP} : ${BLOCK}`;
    replace("tools/gpu/host/scenarios/rank.js", hangingRank(hang));
    replace("packages/nccl/test/ranks/conformance.js", hangingRank(BLOCK));
    const start = performance.now();
    const { status, stdout } = run(["--deadline=16"]);
    expect(performance.now() - start).toBeLessThan(16_000);
    expect(status).toBe(1);
    expect(stepsOf(stdout)).toMatchObject({
      "scenarios, 3 ranks sharing a GPU": ["FAILED", 0, 1, SCENARIOS - 1],
      "scenarios, 1 rank": ["FAILED", 0, 1, expect.any(Number)],
      "failures, 3 ranks sharing a GPU": ["skipped", 0, 0, FAILURE_CASES.length / 2],
    });
    expect(stdout).toMatch(/every peer: it did not end in 4.3 s[^`]*rank 2 .*\nstuck here/);
    expect(stdout).toContain("skipped, as time ran out: checkCalls off; checkCalls on; PyTorch");
    expectTotalsToAddUp(stdout);
    const started = readFileSync(pids, "utf8").trim().split(" ");
    await expect.poll(() => started.filter(isRunning), { timeout: 30_000 }).toEqual([]);
  });

  test("--timeout ends a step", () => {
    replace("tools/gpu/host/timing-rank.js", hangingRank(BLOCK));
    const { status, stdout } = run(["--only=timing", "--steps=1 rank", "--timeout=1"]);
    expect(status).toBe(1);
    expect(stepsOf(stdout)).toEqual({ "timing, 1 rank": ["FAILED", 0, 1, 2] });
    expect(stdout).toMatch(/checkCalls off: it did not end in [01]\.\d s[^]*Nothing was timed/);
  });
});

test("with no GPU or a bad option, it says so and runs nothing", () => {
  const refusal = (status, text) => ({ status, stdout: "", stderr: expect.stringContaining(text) });
  expect(run([], { DOUBLE_GPUS: "0" })).toMatchObject(refusal(1, "finds no GPU"));
  expect(run(["--steps=nothing"])).toMatchObject(refusal(1, "No step's title matches /nothing/"));
  expect(run(["--max-calls=0"])).toMatchObject(refusal(2, '--max-calls cannot be "0"'));
});
