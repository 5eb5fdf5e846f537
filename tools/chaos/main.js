// `npm run chaos`: random programs under random faults, where every call must end rightly and in time.
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { createNetwork } from "rankwise-test-utils/netns";
import { messageOf } from "../narrow.js";
import { range } from "./calls.js";
import { PROBLEM_KINDS, findProblems } from "./checker.js";
import { MAX_PROCESSES, describeRound, planRound } from "./plan.js";
import { RankPool } from "./pool.js";
import { runRound } from "./round.js";

/** @import { Problem } from "./checker.js" */
/** @import { Plan } from "./plan.js" */
/** @typedef {{ rounds: number, seed: number, jobs: number, cuts: boolean }} Options */
/** @typedef {Record<string, number>} Tally */

const USAGE = `usage: npm run chaos -- [--rounds N] [--seed N] [--jobs N] [--no-cuts]
  --rounds   how many rounds, each with the next seed (100)
  --seed     the first round's seed (random)
  --jobs     how many rounds run at once (two for each core)
  --no-cuts  freeze ranks instead of making network faults, which need Linux, root, iproute2 and nftables`;

const MAX_PROBLEMS_SHOWN = 6;

/** @type {() => Options} */
function readOptions() {
  const { values } = parseArgs({
    options: {
      rounds: { type: "string", default: "100" },
      seed: { type: "string", default: `${randomInt(1e9)}` },
      jobs: { type: "string", default: `${2 * availableParallelism()}` },
      "no-cuts": { type: "boolean", default: false },
    },
  });
  /** @type {(name: "rounds" | "seed" | "jobs") => number} */
  const integer = (name) => {
    if (/^[1-9]\d{0,8}$/.test(values[name])) return Number(values[name]);
    throw new Error(`--${name} must be an integer from 1 to 999999999, but is ${values[name]}`);
  };
  const [rounds, seed, jobs] = [integer("rounds"), integer("seed"), integer("jobs")];
  const cuts = !values["no-cuts"];
  if (cuts && (process.platform !== "linux" || process.getuid?.() !== 0)) {
    throw new Error("network faults need Linux and root");
  }
  return { rounds, seed, jobs, cuts };
}

/** @type {(plan: Plan, problems: Problem[], options: Options) => void} */
function printProblems(plan, problems, { cuts }) {
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map((problem) => problem.join(": "));
  const replay = `npm run chaos -- --seed ${plan.seed} --rounds 1${cuts ? "" : " --no-cuts"}`;
  console.log(
    [`BAD seed ${plan.seed}: ${describeRound(plan)}`, ...lines, `replay: ${replay}`].join("\n  "),
  );
}

/** @type {(tally: Tally, name: string) => void} */
function increment(tally, name) {
  tally[name] = (tally[name] ?? 0) + 1;
}

/** @type {(tally: Tally) => string[]} */
const counts = (tally) => Object.entries(tally).map(([name, count]) => `${name} ${count}`);

/**
 * Resolves to whether every round was good.
 * @type {(options: Options) => Promise<boolean>}
 */
async function chaos(options) {
  const { rounds, seed, jobs } = options;
  const badRounds = Object.fromEntries(PROBLEM_KINDS.map((kind) => [kind, 0]));
  /** @type {Tally} */
  const faults = {};
  /** @type {Tally} */
  const newcomers = {};
  let [started, finished, calls] = [0, 0, 0];

  /** @type {() => Promise<void>} */
  async function work() {
    const local = new RankPool();
    /** @type {RankPool | undefined} */
    let remote;
    try {
      while (started < rounds) {
        const plan = planRound(seed + started++, options);
        const pool =
          plan.layout === "namespaces"
            ? (remote ??= new RankPool(
                await createNetwork(MAX_PROCESSES, { congestionControl: "reno" }),
              ))
            : local;
        const result = await runRound(plan, pool);
        const problems = [...findProblems(plan, result)];
        if (problems.length > 0) printProblems(plan, problems, options);
        for (const kind of new Set(problems.map(([kind]) => kind))) increment(badRounds, kind);
        increment(faults, plan.fault?.kind ?? "none");
        for (const { fault } of plan.newcomers) increment(newcomers, fault ?? "healthy");
        for (const { report } of result.outcomes) calls += report?.calls.length ?? 0;
        if (++finished % 100 === 0 && finished < rounds) console.log(`${finished} rounds done`);
      }
    } finally {
      await local.close();
      await remote?.close();
    }
  }

  console.log(`${rounds} rounds from seed ${seed}, ${jobs} at a time`);
  await Promise.all(range(jobs).map(work));
  console.log(`${finished} rounds and ${calls} calls in ${Math.round(process.uptime())} s`);
  console.log(`faults: ${counts(faults).toSorted().join(", ")}`);
  console.log(`newcomers: ${counts(newcomers).toSorted().join(", ") || "none"}`);
  console.log(`rounds with a problem: ${counts(badRounds).join(", ")}`);
  return Object.values(badRounds).every((count) => count === 0);
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exit(2);
}
// Unlike a signal's default action, process.exit runs the handlers that end the ranks.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
process.exitCode = (await chaos(options)) ? 0 : 1;
