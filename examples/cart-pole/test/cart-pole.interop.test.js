import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { installedWheel } from "rankwise-test-utils/wheel";
import { expect, test } from "vitest";
import { LAUNCHER } from "../../test/node.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const { env } = await installedWheel();

test("a PyTorch learner and TypeScript actors go from falling to solved", async () => {
  const programs = [path("../learner.py"), ":", "--nproc-per-node", "3", path("../actor.ts")];
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [LAUNCHER, "run", "--multi-program", ...programs],
    { env: { ...process.env, ...env }, timeout: 110_000 },
  );
  const lengths = Array.from(stdout.matchAll(/lasted (\d+) steps/g), ([, steps]) => Number(steps));
  expect(lengths[0]).toBeLessThan(50);
  expect(lengths.at(-1)).toBeGreaterThanOrEqual(475);
  expect(stdout).toMatch(/Solved after [\d,]+ steps/);
});
