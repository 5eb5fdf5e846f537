// Supervision in simulated time: directed scenarios on real engines, and random schedules of faults
// on the whole stack. They share one file because they share one build.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { FOLDER, build } from "./simulation/build.js";
import { CHECKS } from "./simulation/schedules/checks.js";
import { PLANTED_BUGS } from "./simulation/schedules/planted-bugs.js";
import { describeFailure, runSchedules } from "./simulation/schedules/run.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = 10;
const SCHEDULES = 3000;
/** Each of these tests may have an addon to build first. */
const SLOW = { timeout: 600_000 };

const run = promisify(execFile);

async function simulate(args, signal?) {
  const { stdout } = await run(join(FOLDER, "simulation"), args.map(String), { signal }).catch(
    (error) => expect.fail(`${error.message}\n${error.stdout}`),
  );
  return stdout.trim().split("\n");
}

// The program lists its own scenarios, so it is built before the tests are collected.
await build("simulation");

test.for(await simulate([]))("simulated: %s", async (scenario, { signal }) => {
  const runs = await simulate([scenario, FIRST_SEED, SEEDS], signal);
  expect(new Set(runs.map((line) => line.split(": ")[1])).size).toBe(SEEDS);
  // A seed gives the same run again, in a process that has run no other.
  expect(await simulate([scenario, FIRST_SEED + SEEDS - 1, 1], signal)).toEqual([runs.at(-1)]);
});

async function resultsOf(options) {
  const results = [];
  await runSchedules({ first: FIRST_SEED, ...options }, (result) => void results.push(result));
  expect(results).toHaveLength(options.count);
  const bad = results.filter(({ broken }) => Object.keys(broken).length > 0);
  if (bad.length > 0)
    expect.fail(`${bad.length} bad, such as:\n${describeFailure(bad[0], options)}`);
  return results.toSorted((a, b) => a.seed - b.seed);
}

test(`${SCHEDULES} random schedules break no promise`, SLOW, async () => {
  const results = await resultsOf({ count: SCHEDULES });
  const share = (event) => results.filter(({ counts }) => counts[event] > 0).length / SCHEDULES;
  expect(share("shrinks")).toBeGreaterThan(0.2);
  expect(share("grows")).toBeGreaterThan(0.1);

  // A seed gives the same run again, whatever its process has run before.
  const again = await resultsOf({ first: FIRST_SEED + SCHEDULES - 50, count: 50 });
  expect(again).toEqual(results.slice(-50));
});

test("random schedules on 64 ranks break no promise", SLOW, async () => {
  await resultsOf({ count: 2, size: 64 });
});

test.for(Object.keys(PLANTED_BUGS))("the schedules find the planted bug %s", SLOW, async (bug) => {
  let found = false;
  await runSchedules(
    { first: FIRST_SEED, count: SCHEDULES, bug },
    ({ broken }) => (found = PLANTED_BUGS[bug].breaks in broken),
  );
  expect(found).toBe(true);
});

test("the manual's promises are the schedules' checks", () => {
  const manual = readFileSync(join(import.meta.dirname, "../../../docs/failures.md"), "utf8");
  const [promises] = /^## Promises$[^]*?^## /m.exec(manual);
  const cited = [...promises.matchAll(/\| `(\w+)` +\|$/gm)].map(([, name]) => name);
  expect(new Set(cited)).toEqual(new Set(Object.keys(CHECKS)));
});
