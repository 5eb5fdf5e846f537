// `npm run chaos`: random programs under random faults, where every call must end rightly and in time.
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { createNetwork } from "rankwise-test-utils/netns";
import { range } from "./calls.js";
import { Crew } from "./crew.js";
import { PROBLEM_KINDS, judge } from "./judge.js";
import { describeRound, planRound } from "./plan.js";
import { runRound } from "./round.js";

const USAGE = `usage: npm run chaos -- [--rounds N] [--seed N] [--jobs N] [--no-cuts]
  --rounds   how many rounds, each with the next seed (100)
  --seed     the first round's seed (random)
  --jobs     how many rounds run at once (two for each core)
  --no-cuts  freeze ranks instead of cutting links, which needs Linux, root, iproute2 and nftables`;

const MAX_RANKS = 8;
const MAX_PROBLEMS_SHOWN = 6;

function readOptions() {
  const { values } = parseArgs({
    options: {
      rounds: { type: "string", default: "100" },
      seed: { type: "string", default: `${randomInt(1e9)}` },
      jobs: { type: "string", default: `${2 * availableParallelism()}` },
      "no-cuts": { type: "boolean", default: false },
    },
  });
  const [rounds, seed, jobs] = ["rounds", "seed", "jobs"].map((name) => {
    if (/^[1-9]\d{0,8}$/.test(values[name])) return Number(values[name]);
    throw new Error(`--${name} must be an integer from 1 to 999999999, but is ${values[name]}`);
  });
  const cuts = !values["no-cuts"];
  if (cuts && (process.platform !== "linux" || process.getuid() !== 0)) {
    throw new Error("cutting links needs Linux and root");
  }
  return { rounds, seed, jobs, cuts };
}

function complain(plan, problems, { cuts }) {
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map((problem) => problem.join(": "));
  const replay = `npm run chaos -- --seed ${plan.seed} --rounds 1${cuts ? "" : " --no-cuts"}`;
  console.log(
    [`BAD seed ${plan.seed}: ${describeRound(plan)}`, ...lines, `replay: ${replay}`].join("\n  "),
  );
}

async function chaos(options) {
  const { rounds, seed, jobs } = options;
  const badRounds = Object.fromEntries(PROBLEM_KINDS.map((kind) => [kind, 0]));
  const faults = {};
  let [started, finished, calls] = [0, 0, 0];

  async function work() {
    const local = new Crew();
    let remote;
    try {
      while (started < rounds) {
        const plan = planRound(seed + started++, options);
        const needsNetwork = plan.layout === "namespaces";
        if (needsNetwork) remote ??= new Crew(await createNetwork(MAX_RANKS));
        const result = await runRound(plan, needsNetwork ? remote : local);
        const problems = [...judge(plan, result)];
        if (problems.length > 0) complain(plan, problems, options);
        for (const kind of new Set(problems.map(([kind]) => kind))) badRounds[kind]++;
        faults[plan.fault.kind] = (faults[plan.fault.kind] ?? 0) + 1;
        for (const { report } of result.endings) calls += report?.calls.length ?? 0;
        if (++finished % 100 === 0 && finished < rounds) console.log(`${finished} rounds done`);
      }
    } finally {
      await local.dismiss();
      await remote?.dismiss();
    }
  }

  console.log(`${rounds} rounds from seed ${seed}, ${jobs} at a time`);
  await Promise.all(range(jobs).map(work));
  const counts = (tally) => Object.entries(tally).map(([name, count]) => `${name} ${count}`);
  console.log(`${finished} rounds and ${calls} calls in ${Math.round(process.uptime())} s`);
  console.log(`faults: ${counts(faults).toSorted().join(", ")}`);
  console.log(`rounds with a problem: ${counts(badRounds).join(", ")}`);
  return Object.values(badRounds).every((count) => count === 0);
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
// Through `exit`, which ends the ranks.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
process.exitCode = (await chaos(options)) ? 0 : 1;
