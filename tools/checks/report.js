// Runs checks one after another and prints what each found.

/** @import { Repository } from "./repository.js" */

/**
 * Gives a list of problems. With `write`, one that can mend the files does so instead.
 * @typedef {(repository: Repository, options?: { write?: boolean }) => string[]} Check
 */

/**
 * Tells whether all passed. A check that cannot run has failed.
 * @type {(checks: Record<string, Check>, ...args: Parameters<Check>) => boolean}
 */
export function runChecks(checks, ...args) {
  const outcomes = Object.entries(checks).map(([name, check]) => {
    let problems;
    try {
      problems = check(...args);
    } catch (error) {
      problems = [error instanceof Error ? error.message : String(error)];
    }
    console.log(`${problems.length === 0 ? "ok    " : "FAILED"}  ${name}`);
    for (const problem of problems) console.log(problem.replaceAll(/^/gm, "        "));
    return problems.length === 0;
  });
  return outcomes.every(Boolean);
}
