// The bundle, unpacked away from the repository and run on the doubles of CUDA and NCCL.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CONFORMANCE_CASES, FAILURE_CASES } from "@rankwise/core/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { doublesEnv } from "rankwise-test-utils/nccl-doubles";
import { outsideProgram } from "rankwise-test-utils/outside";

const folder = mkdtempSync(join(tmpdir(), "rankwise-gpu-"));
const archive = join(folder, "bundle.tar.gz");
const unpacked = (path) => join(folder, "rankwise-gpu", path);
const doubles = await doublesEnv();
const BRIEFLY = ["--max-bytes=1024", "--max-calls=3"];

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

test("it is under 60 MiB", () => {
  expect(statSync(archive).size).toBeLessThan(60 * 2 ** 20);
});

test("one command tests one rank and two that share a GPU, and times them beside PyTorch", () => {
  const torch = ["--python", outsideProgram("python", "torch"), "--torch-backend=gloo"];
  const { status, stdout, stderr } = run([...torch, ...BRIEFLY]);
  expect(status, stdout + stderr).toBe(0);
  for (const layout of ["1 rank", "2 ranks sharing a GPU"]) {
    const all = `${layout}, ${CONFORMANCE_CASES.length} cases`;
    expect(stdout).toContain(`passed: conformance, ${all}`);
    expect(stdout).toContain(`passed: conformance with host arrays and checkCalls off, ${all}`);
    expect(stdout).toMatch(new RegExp(`passed: gradients, ${layout}, [1-9]\\d+ cases`));
  }
  expect(stdout).toContain(
    `passed: failures, 3 ranks sharing a GPU, ${FAILURE_CASES.length} cases`,
  );
  expect(stdout).toMatch(/Beside PyTorch .* with gloo/);
  // Two layouts, two calls and three sizes, each with three times and a ratio.
  expect(stdout.match(/^\| all\w+ \| +\d+ (\| +[\d.]+ ){4}\|$/gm)).toHaveLength(12);
}, 300_000);

test("wrong results and crashes are reported, the later steps run, and it exits with 1", () => {
  replace(
    "packages/nccl/test/ranks/conformance.js",
    'export default ({ rank }) => ({ cases: 1, faults: rank === 1 ? ["a wrong sum"] : [] });',
  );
  replace("packages/autograd/test/gradients/nccl-ranks.js", "process.exit(7);");
  replace("packages/nccl/test/ranks/backend.js", "process.exit(8);");
  const { status, stdout } = run(["--python=/no/python", ...BRIEFLY]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAILED: conformance, 2 ranks sharing a GPU\W+rank 1: a wrong sum/);
  expect(stdout).toMatch(/FAILED: gradients, 1 rank[^]*rank 0 exited with 7/);
  expect(stdout).toMatch(/FAILED: failures, 3 ranks[^]*exited with 8/);
  expect(stdout).toMatch(/PyTorch is not timed \(.*ENOENT[^]*\| allGather .* – \|/);
});

test("with no GPU or a bad option, it says so and runs nothing", () => {
  expect(run([], { DOUBLE_GPUS: "0" })).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("finds no GPU"),
  });
  expect(run(["--max-calls=0"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--max-calls cannot be "0"'),
  });
});
