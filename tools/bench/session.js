// Measures every case of one session, with the contenders taking turns.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { casesOf, showSize } from "./cases.js";
import { whileCrowded } from "./crowd.js";
import { Job } from "./job.js";
import { samplingOf, warmUp } from "./sampling.js";

/** @import { Case } from "./cases.js" */
/** @import { Session } from "./plan.js" */
/** @typedef {Case & { seconds: Record<string, number[]> }} Row Per call, by variant and round. */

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
 * @param {Session} session
 * @returns {Promise<Row>}
 */
async function measureCase(jobs, testCase, session) {
  const { verb, prepare, callsFor, caseMs } = samplingOf(session);
  const turns = [];
  for (const job of jobs) {
    await verify(job, testCase);
    turns.push({ job, calls: await prepare(job, testCase) });
  }
  const seconds = Object.fromEntries(jobs.map(({ id }) => [id, []]));
  const start = performance.now();
  for (let round = 1; round <= session.rounds; round++) {
    for (const turn of turns) {
      const sample = await turn.job.ask(verb, testCase, turn.calls);
      seconds[turn.job.id].push(sample);
      // A hiccup while calibrating would otherwise leave a contender too few calls in every round.
      turn.calls = Math.max(turn.calls, callsFor(sample));
    }
    turns.push(turns.shift());
    const roundMs = (performance.now() - start) / round;
    if ((round + 1) * roundMs > caseMs) break;
  }
  return { ...testCase, seconds };
}

/**
 * @param {Session} session
 * @param {(row: Row) => void} onRow
 * @returns {Promise<Row[]>}
 */
export async function measureSession(session, onRow) {
  const cases = casesOf(session);
  const capacity = Math.max(...cases.map(({ count }) => count), 1);
  const folder = await mkdtemp(join(tmpdir(), "rankwise-bench-"));
  const jobs = session.variants.map((variant) => new Job(variant));

  /** @returns {Promise<Row[]>} */
  async function measureCases() {
    const rows = [];
    for (const testCase of cases) {
      rows.push(await measureCase(jobs, testCase, session));
      onRow(rows.at(-1));
    }
    return rows;
  }

  try {
    for (const job of jobs) await job.start(session, capacity, folder);
    if (!session.crowded) return await measureCases();
    // Once the crowd is there, thousands of calls would take minutes.
    for (const job of jobs) await warmUp(job, "repeat", cases[0]);
    return await whileCrowded(measureCases);
  } finally {
    await Promise.all(jobs.map((job) => job.stop()));
    await rm(folder, { recursive: true });
  }
}
