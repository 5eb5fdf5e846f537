// Every implementation runs every op, gets it right, and lands in the table, the JSON and the plot.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { probe, probeBacklog } from "../probes.js";

/** @type {(name: string) => string} */
const program = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

/**
 * @param {...string} flags
 * @returns {Promise<(name: string) => string>} Reads a file of the results.
 */
async function bench(...flags) {
  const out = mkdtempSync(join(tmpdir(), "rankwise-bench-test-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const args = [program("main.js"), "--rounds=1", `--out=${out}`, ...flags];
  await promisify(execFile)(process.execPath, args);
  return (name) => readFileSync(join(out, name), "utf8");
}

test("a short comparison with the real peers", async () => {
  const read = await bench("--peers", "--sizes=64K");
  const [{ rows }] = JSON.parse(read("results.json")).scenarios;
  const times = rows.flatMap(({ seconds }) => Object.values(seconds).flat());
  expect(times.filter((seconds) => seconds > 0)).toHaveLength(7 * 11);
  expect(read("results.md")).toMatch(/reduceScatter \| +64 KiB( \| +[\d.]+){7} \|\n/);
  expect(read("results.md")).toMatch(
    /Ways of calling.*reduceScatter \| +64 KiB( \| +[\d.]+){5} \|\n/s,
  );
  expect(read("shm-2.svg").match(/●/g)).toHaveLength(5);
  expect(read("shm-2.svg")).not.toMatch(/NaN|undefined/);
});

test("with the input rewritten", async () => {
  const read = await bench("--peers", "--rewrite", "--ops=allReduce", "--sizes=64K");
  expect(read("results.md")).toMatch(/input rewritten, Sync.* [\d.]+× +\| no target/);
  expect(read("shm-2-rewrite.svg")).not.toMatch(/NaN|undefined/);
});

test("scan beside both MPIs", async () => {
  const read = await bench(
    "--peers",
    "--ops=scan",
    "--sizes=64K",
    "--contenders=sync,openmpi,mpich",
  );
  expect(read("results.md")).toMatch(/geometric mean of scan .* [\d.]+× +\| \w+ \(partial run\)/);
});

test("a listener and fork's channel both deliver every object", async () => {
  const [rates] = await probe("messages", 500);
  for (const rate of Object.values(rates)) expect(rate).toBeGreaterThan(0);
});

test.each(["send", "recv", "allReduce"])("a backlog of %s drains", async (method) => {
  const backlog = await probeBacklog(method, { few: 2000, many: 30_000, rounds: 1 });
  expect(backlog.bytesPerCall).toBeGreaterThan(0);
  expect(backlog.overLinear).toBeGreaterThan(0);
});

// The crowded scenario itself would starve the tests that run beside this one.
test.each([
  ["its parent is gone", -1, 600_000],
  ["its time is up", process.pid, 100],
])("a spinner ends when %s", async (_, parent, lifetimeMs) => {
  const spinner = spawn(process.execPath, [program("spinner.js"), `${parent}`, `${lifetimeMs}`]);
  onTestFinished(() => void spinner.kill());
  expect(await once(spinner, "exit")).toEqual([0, null]);
});
