// The benchmark of NCCL's host code, at its smallest. Times are the benchmark's.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("prints both kinds of kernel and the exchanges, and says that no GPU ran", async () => {
  const program = fileURLToPath(new URL("../nccl-host.js", import.meta.url));
  const flags = "--version 2.32 --rounds 1 --calls 20 --ranks 2".split(" ");
  const { stdout } = await promisify(execFile)(process.execPath, [program, ...flags]);
  expect(stdout).toMatch(/^Nothing here is a GPU result[^]*simulated[^]*empty kernels[^]*Blocks/);
  expect(stdout.match(/target [\d.]+×: (met|MISSED)/g)).toHaveLength(10);
  expect(stdout).not.toMatch(/NaN|Infinity/);
});
