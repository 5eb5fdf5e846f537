// The example, run as its first lines say.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { LAUNCHER } from "../../test/node.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("the job loses rank 0 halfway, and still counts every prime once", async () => {
  const flags = ["--nproc-per-node", "4", "--on-failure", "continue"];
  const command = [LAUNCHER, "run", ...flags, path("../main.ts")];
  const { stdout } = await promisify(execFile)(process.execPath, command, { timeout: 100_000 });
  expect(stdout).toMatch(/ranks 1, 2, 3 go on from (9|10)00000\n/);
  expect(stdout).toContain("148933 primes below 2000000");
});
