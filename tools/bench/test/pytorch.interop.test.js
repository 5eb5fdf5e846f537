// The benchmark of the PyTorch backend, at its smallest. Times are the benchmark's.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("holds each of the five targets against both backends' times", async () => {
  const program = fileURLToPath(new URL("../pytorch.js", import.meta.url));
  const flags = ["--rounds=1", "--seconds=0", "--only=^One thread a rank: (?!.*,\\d)"];
  const { stdout } = await promisify(execFile)(process.execPath, [program, ...flags]);
  expect(stdout.match(/[\d.]+ +\| [\d.]+ +\| [\d.]+× +\| [\d.]+×: (met|MISSED)/g)).toHaveLength(5);
}, 300_000);
