// Measures every case of one session, with the contenders taking turns.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KiB, casesOf, showSize } from "./cases.js";
import { Job } from "./job.js";

const SAMPLE_SECONDS = 0.02;
const MAX_CALLS = 50_000;
/** V8 takes thousands of calls to optimise a path, and longer still to get a core to do it on. */
const WARM_UP = { seconds: 1.5, belowBytes: 64 * KiB };

async function warmUp(job, verb, testCase) {
  const until = performance.now() + 1000 * WARM_UP.seconds;
  for (let made = 0, calls = 50; made < MAX_CALLS && performance.now() < until; made += calls) {
    const seconds = await job.ask(verb, testCase, calls);
    calls = Math.min(Math.ceil((5 * SAMPLE_SECONDS) / seconds), 2 * calls);
  }
}

/**
 * How many calls fill a sample. Finding out warms up connections and caches. It goes by the
 * best of at least two tries, or one hiccup would leave a contender with too few calls in every round.
 */
async function calibrate(job, verb, testCase) {
  let best = Infinity;
  for (let calls = 1, tries = 1; ; tries++) {
    best = Math.min(best, await job.ask(verb, testCase, calls));
    const fit = Math.min(Math.ceil(SAMPLE_SECONDS / best), MAX_CALLS);
    if (tries > 1 && fit <= 1.5 * calls) return fit;
    calls = Math.min(fit, 30 * calls);
  }
}

async function measureCase(jobs, testCase, { rewrite, rounds }) {
  const verb = rewrite ? "rewrite" : "repeat";
  const turns = [];
  for (const job of jobs) {
    const wrong = await job.ask("check", testCase);
    if (wrong !== 0) {
      throw new Error(
        `${job.name}: ${wrong} wrong in ${testCase.op} of ${showSize(testCase.bytes)}`,
      );
    }
    if (testCase.bytes < WARM_UP.belowBytes) await warmUp(job, verb, testCase);
    turns.push({ job, calls: await calibrate(job, verb, testCase) });
  }
  const seconds = Object.fromEntries(jobs.map(({ name }) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const { job, calls } of turns)
      seconds[job.name].push(await job.ask(verb, testCase, calls));
    turns.push(turns.shift());
  }
  return { ...testCase, seconds };
}

/** Gives a row per case, with each contender's seconds per call in each round. */
export async function measureSession(session, onRow) {
  const cases = casesOf(session);
  const capacity = Math.max(...cases.map(({ count }) => count), 1);
  const folder = await mkdtemp(join(tmpdir(), "rankwise-bench-"));
  const jobs = session.contenders.map((name) => new Job(name));
  try {
    for (const job of jobs) await job.start(session, capacity, folder);
    const rows = [];
    for (const testCase of cases) {
      rows.push(await measureCase(jobs, testCase, session));
      onRow(rows.at(-1));
    }
    return rows;
  } finally {
    await Promise.all(jobs.map((job) => job.stop()));
    await rm(folder, { recursive: true });
  }
}
