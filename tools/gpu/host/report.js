// How the cases' results are counted and printed.

/**
 * @typedef {object} Result How one case ended.
 * @property {string} name
 * @property {readonly string[]} faults What was wrong.
 * @property {string | undefined} [skipped] Why it did not run.
 * @property {unknown} [value] What it measured.
 */

/** More skipped cases than this are only counted. */
const MAX_NAMED = 4;

/** @type {(result: Result) => boolean} */
export const hasFailed = ({ faults }) => faults.length > 0;

/** @type {(result: Result) => boolean} */
const wasSkipped = (result) => !hasFailed(result) && result.skipped !== undefined;

/** @type {(result: Result) => boolean} */
const hasPassed = (result) => !hasFailed(result) && !wasSkipped(result);

/** @type {(results: Result[], ms: number) => string} */
export function describeTotals(results, ms) {
  const [passed, failed, skipped] = [hasPassed, hasFailed, wasSkipped].map(
    (test) => results.filter(test).length,
  );
  return `${passed} passed, ${failed} failed, ${skipped} skipped, in ${Math.round(ms / 1000)} s`;
}

/** @type {(results: Result[]) => string[]} */
function describeSkips(results) {
  const skips = results.filter(wasSkipped);
  return [...new Set(skips.map(({ skipped }) => skipped))].map((reason) => {
    const names = skips.filter(({ skipped }) => skipped === reason).map(({ name }) => name);
    const which = names.length > MAX_NAMED ? `${names.length} cases` : names.join("; ");
    return `  - skipped, as ${reason}: ${which}`;
  });
}

/** @type {(title: string, results: Result[], ms: number) => string} */
export function describeStep(title, results, ms) {
  const faults = results.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault}`));
  const verdict = faults.length > 0 ? "FAILED" : results.some(hasPassed) ? "passed" : "skipped";
  return [
    `- ${verdict}: ${title} (${describeTotals(results, ms)})`,
    ...describeSkips(results),
    ...(faults.length > 0 ? ["", "```", ...faults, "```", ""] : []),
  ].join("\n");
}
