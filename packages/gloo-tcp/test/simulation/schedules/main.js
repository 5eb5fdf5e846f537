// `npm run simulate`: runs random schedules of faults, and says which promises they break.
import { parseArgs } from "node:util";
import { PLANTED_BUGS } from "./planted-bugs.js";
import { describeFailure, runSchedules } from "./run.js";

/** Failures that are printed in full for each check. The rest are only listed. */
const SHOWN = 3;

const text = { type: "string" };
const { values } = parseArgs({
  options: {
    seed: text,
    count: text,
    size: text,
    jobs: text,
    bug: text,
    trace: { type: "boolean" },
  },
});

function integer(name, least, most = 2 ** 31) {
  if (values[name] === undefined) return undefined;
  const value = Number(values[name].replaceAll(/[,_]/g, ""));
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(
    `--${name} must be an integer from ${least} to ${most}, not "${values[name]}"`,
  );
}

const { bug, trace } = values;
if (bug !== undefined && !Object.hasOwn(PLANTED_BUGS, bug))
  throw new RangeError(
    `--bug must be one of ${Object.keys(PLANTED_BUGS).join(", ")}, not "${bug}"`,
  );
const options = {
  first: integer("seed", 0) ?? 1,
  count: integer("count", 1) ?? (values.seed === undefined ? 1000 : 1),
  size: integer("size", 2, 64),
  jobs: integer("jobs", 1),
  bug,
  trace,
};

const totals = { schedules: 0, faults: 0, shrinks: 0, grows: 0, bad: 0 };
const badSeeds = {};
let startedAt;
await runSchedules(options, (result) => {
  startedAt ??= performance.now();
  const checks = Object.keys(result.broken);
  const counts = { ...result.counts, schedules: 1, bad: Number(checks.length > 0) };
  for (const [name, count] of Object.entries(counts)) totals[name] += count;
  const places = checks.map((check) => (badSeeds[check] ??= []).push(result.seed));
  if (places.some((place) => place <= SHOWN)) console.log(`${describeFailure(result, options)}\n`);
});

for (const [check, seeds] of Object.entries(badSeeds))
  console.log(`${check} fails on ${seeds.length} seeds, such as ${seeds.slice(0, 20).join(" ")}`);
const seconds = ((performance.now() - startedAt) / 1000).toFixed(0);
const summary = Object.entries(totals).map(([name, count]) => `${count} ${name}`);
console.log(`${summary.join(", ")}, in ${seconds} s`);
process.exitCode = totals.bad > 0 ? 1 : 0;
