// Measures every case of one scenario, with the implementations taking turns.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defined } from "../narrow.js";
import { casesOf, showSize } from "./cases.js";
import { withSpinners } from "./spinners.js";
import { Job } from "./job.js";
import { samplingOf, warmUp } from "./sampling.js";

/** @import { Case } from "./cases.js" */
/** @import { Scenario } from "./plan.js" */
/** @typedef {Case & { seconds: Record<string, number[]> }} Row Per call, by variant and round. */
/** @typedef {Scenario & { rows: Row[] }} MeasuredScenario */

/**
 * @param {Job} job
 * @param {Case} testCase
 * @returns {Promise<void>}
 */
async function verify(job, testCase) {
  const wrong = await job.ask("check", testCase);
  if (wrong === 0) return;
  throw new Error(`${job.id}: ${wrong} wrong in ${testCase.op} of ${showSize(testCase.bytes)}`);
}

/**
 * @param {Job[]} jobs
 * @param {Case} testCase
 * @param {Scenario} scenario
 * @returns {Promise<Row>}
 */
async function measureCase(jobs, testCase, scenario) {
  const { verb, prepare, callsFor, caseMs } = samplingOf(scenario);
  /** @type {{ job: Job, calls: number }[]} */
  const turns = [];
  for (const job of jobs) {
    await verify(job, testCase);
    turns.push({ job, calls: await prepare(job, testCase) });
  }
  /** @type {Row["seconds"]} */
  const seconds = Object.fromEntries(jobs.map(({ id }) => [id, []]));
  const start = performance.now();
  for (let round = 1; round <= scenario.rounds; round++) {
    for (const turn of turns) {
      const sample = await turn.job.ask(verb, testCase, turn.calls);
      defined(seconds[turn.job.id]).push(sample);
      // One slow sample while calibrating would otherwise leave a job too few calls in every round.
      turn.calls = Math.max(turn.calls, callsFor(sample));
    }
    turns.push(defined(turns.shift()));
    const roundMs = (performance.now() - start) / round;
    if ((round + 1) * roundMs > caseMs) break;
  }
  return { ...testCase, seconds };
}

/**
 * @param {Scenario} scenario
 * @param {(row: Row) => void} onRow
 * @returns {Promise<Row[]>}
 */
export async function measureScenario(scenario, onRow) {
  const cases = casesOf(scenario);
  const capacity = Math.max(...cases.map(({ count }) => count), 1);
  const folder = await mkdtemp(join(tmpdir(), "rankwise-bench-"));
  const jobs = scenario.variants.map((variant) => new Job(variant));

  /** @returns {Promise<Row[]>} */
  async function measureCases() {
    const rows = [];
    for (const testCase of cases) {
      const row = await measureCase(jobs, testCase, scenario);
      rows.push(row);
      onRow(row);
    }
    return rows;
  }

  try {
    for (const job of jobs) await job.start(scenario, capacity, folder);
    if (!scenario.crowded) return await measureCases();
    // Warm up first: beside the spinners, thousands of calls would take minutes.
    for (const job of jobs) await warmUp(job, "repeat", defined(cases[0]));
    return await withSpinners(measureCases);
  } finally {
    await Promise.all(jobs.map((job) => job.stop()));
    await rm(folder, { recursive: true });
  }
}
