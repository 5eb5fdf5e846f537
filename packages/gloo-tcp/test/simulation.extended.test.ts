// Supervision in simulated time: the directed scenarios in simulation/, on real engines.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { FOLDER, build } from "./simulation/build.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = 10;

const run = promisify(execFile);

async function simulate(args, signal?) {
  const { stdout } = await run(join(FOLDER, "simulation"), args.map(String), { signal }).catch(
    (error) => expect.fail(`${error.message}\n${error.stdout}`),
  );
  return stdout.trim().split("\n");
}

// The program lists its own scenarios, so it is built before the tests are collected.
await build("simulation");

const scenarios = await simulate([]);

test.for(scenarios)("simulated: %s", async (scenario, { signal }) => {
  const runs = await simulate([scenario, FIRST_SEED, SEEDS], signal);
  expect(new Set(runs.map((line) => line.split(": ")[1])).size).toBe(SEEDS);
  // A seed gives the same run again, in a process that has run no other.
  expect(await simulate([scenario, FIRST_SEED + SEEDS - 1, 1], signal)).toEqual([runs.at(-1)]);
});
