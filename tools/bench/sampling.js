// How a scenario takes its samples: with which verb, of how many calls, and for how long.
import { KiB } from "./cases.js";

/** @import { Case } from "./cases.js" */
/** @import { Job, Verb } from "./job.js" */
/** @import { Scenario } from "./plan.js" */
/**
 * @typedef {object} Sampling
 * @property {Verb} verb
 * @property {(job: Job, testCase: Case) => Promise<number>} prepare Gives the calls in a sample.
 * @property {(seconds: number) => number} callsFor The same, for calls that take this long.
 * @property {number} caseMs No round starts that would take a case past this.
 */

/** Short, so that the samples of a round see the machine in the same state. */
const SAMPLE_SECONDS = 0.008;
const MAX_CALLS = 50_000;
/**
 * V8 takes thousands of calls to optimise a path, and longer still to get a core to do it on. The
 * peers compile nothing, so they need less time.
 */
const WARM_UP = { calls: 20_000, ms: 1500, peerMs: 200, belowBytes: 64 * KiB };

/** @type {Sampling["callsFor"]} */
const callsFor = (seconds) => Math.min(Math.ceil(SAMPLE_SECONDS / seconds), MAX_CALLS);

/**
 * @param {Job} job
 * @param {Verb} verb
 * @param {Case} testCase
 * @returns {Promise<void>}
 */
export async function warmUp(job, verb, testCase) {
  const until = performance.now() + (job.isPeer ? WARM_UP.peerMs : WARM_UP.ms);
  for (let made = 0, calls = 25; made < WARM_UP.calls && performance.now() < until; made += calls) {
    const seconds = await job.ask(verb, testCase, calls);
    calls = Math.min(callsFor(seconds), 2 * calls);
  }
}

/**
 * How many calls fill a sample. Finding out warms up connections and caches.
 * @param {Job} job
 * @param {Verb} verb
 * @param {Case} testCase
 * @returns {Promise<number>}
 */
async function calibrate(job, verb, testCase) {
  let best = Infinity;
  for (let calls = 1, tries = 1; ; tries++) {
    best = Math.min(best, await job.ask(verb, testCase, calls));
    const fit = callsFor(best);
    if (tries > 1 && fit <= 1.5 * calls) return fit;
    calls = Math.min(fit, 30 * calls);
  }
}

/**
 * On a crowded host a call costs nothing or a wait for a core, so a sample needs many, however long
 * they take.
 * @type {Sampling}
 */
const CROWDED = { verb: "compute", prepare: async () => 100, callsFor: () => 100, caseMs: 22_000 };

/**
 * @param {Scenario} scenario
 * @returns {Sampling}
 */
export function samplingOf({ crowded, rewrite }) {
  if (crowded) return CROWDED;
  const verb = rewrite ? "rewrite" : "repeat";
  return {
    verb,
    async prepare(job, testCase) {
      if (testCase.bytes < WARM_UP.belowBytes) await warmUp(job, verb, testCase);
      return calibrate(job, verb, testCase);
    },
    callsFor,
    caseMs: Infinity,
  };
}
