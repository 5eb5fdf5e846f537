// A short run of `npm run chaos`, cut links included.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("main.js", import.meta.url));

test("40 rounds, with every kind of fault, end well", { timeout: 300_000 }, () => {
  const command = [MAIN, "--seed", "1", "--rounds", "40", "--jobs", "3"];
  const options = { encoding: "utf8", timeout: 280_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, command, options);
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/faults: cut \d+, freeze \d+, isolate \d+, kill \d+, mismatch \d+, none/);
});
