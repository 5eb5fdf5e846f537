// Runs a step within its time. A case that crashes or hangs fails, and new processes take the rest.
import { StepProcess } from "./step-process.js";

/** @import { Options } from "./options.js" */
/** @import { Result } from "./report.js" */
/** @import { Step } from "./steps.js" */
/**
 * @typedef {object} Budget A step's limits, as times since this process started.
 * @property {number} lastStart No case starts later.
 * @property {number} end A case that still runs then has failed.
 * @property {number} caseMs So has one that takes this long.
 */

/** The slowest cases make several communicators, or load PyTorch. */
const CASE_MS = 60_000;
/** Kept back from the deadline, to end a step and print the report. */
const RESERVE_MS = 3000;
/** After so many cases in a row have crashed or hung, the rest would only repeat the news. */
const MAX_STOPS = 3;

/** @type {(options: Options) => Budget} */
function budgetFromNow({ deadlineMs, timeoutMs }) {
  const [now, usableMs] = [performance.now(), deadlineMs - RESERVE_MS];
  const end = Math.min(now + timeoutMs, usableMs);
  return {
    // A step gets a quarter of the time, and the last tenth is for the last case to finish.
    lastStart: Math.min(now + usableMs / 4, 0.9 * usableMs, end),
    end,
    caseMs: Math.min(CASE_MS, usableMs / 3),
  };
}

/** @type {(cases: readonly string[], reason: string) => Result[]} */
const skip = (cases, reason) => cases.map((name) => ({ name, faults: [], skipped: reason }));

/**
 * Runs cases in one set of processes, until one stops them or the time is up. Gives the results of
 * each case that began.
 * @type {(step: Step, budget: Budget) => Promise<Result[][]>}
 */
async function launch(step, { lastStart, end, caseMs }) {
  const child = new StepProcess(step);
  /** @type {Result[][]} */
  const byCase = [];
  try {
    for (const name of [...step.cases, undefined]) {
      const { results, error } = await child.next(Math.min(caseMs, end - performance.now()));
      if (error !== undefined) return [...byCase, [{ name: name ?? "closing", faults: [error] }]];
      if (results) byCase.push(results);
      if (byCase.length < step.cases.length && performance.now() >= lastStart) break;
    }
    return byCase;
  } finally {
    child.kill();
  }
}

/**
 * Gives a result for every case, whether or not it ran.
 * @type {(step: Step, options: Options) => Promise<Result[]>}
 */
export async function runStep(step, options) {
  if (step.layout.whyNot) return skip(step.cases, step.layout.whyNot);
  const budget = budgetFromNow(options);
  /** @type {Result[]} */
  const results = [];
  for (let cases = step.cases, stops = 0; cases.length > 0;) {
    if (performance.now() >= budget.lastStart) return [...results, ...skip(cases, "time ran out")];
    if (stops === MAX_STOPS) {
      return [...results, ...skip(cases, `${stops} cases in a row crashed or hung`)];
    }
    const byCase = await launch({ ...step, cases }, budget);
    results.push(...byCase.flat());
    cases = cases.slice(byCase.length);
    stops = byCase.length === 1 ? stops + 1 : 1;
  }
  return results;
}
