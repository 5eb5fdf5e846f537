// Every contender runs every op, gets it right, and lands in the table, the JSON and the plot.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

const main = fileURLToPath(new URL("../main.js", import.meta.url));

test("a short comparison with the real peers", async () => {
  const out = mkdtempSync(join(tmpdir(), "rankwise-bench-test-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const flags = ["--peers", "--sizes=1K", "--rounds=1", "--rewrite", `--out=${out}`];
  await promisify(execFile)(process.execPath, [main, ...flags]);

  const read = (name) => readFileSync(join(out, name), "utf8");
  const [{ rows }] = JSON.parse(read("results.json")).sessions;
  const times = rows.flatMap(({ seconds }) => Object.values(seconds).flat());
  expect(times.filter((seconds) => seconds > 0)).toHaveLength(7 * 5);
  expect(read("results.md")).toMatch(/reduceScatter \| +1 KiB( \| +[\d.]+){7} \|/);
  expect(read("shm-2-rewrite.svg")).not.toMatch(/NaN|undefined/);
});
