// How one case's samples become times and ratios. A contender counts at its better variant.
import { variantsOf } from "./contenders.js";
import { median } from "./statistics.js";

/** @import { Row } from "./session.js" */

/**
 * @param {Row} row
 * @param {string[]} names
 * @returns {number[][]} The rounds of each variant that ran.
 */
const samplesOf = ({ seconds }, names) =>
  names.flatMap(variantsOf).flatMap(({ id }) => (id in seconds ? [seconds[id]] : []));

/**
 * @param {Row} row
 * @param {string} name
 * @returns {number}
 */
export const secondsOf = (row, name) => Math.min(...samplesOf(row, [name]).map(median));

/**
 * How many times faster `ours` is than the fastest of `theirs`, or undefined if either did not run.
 * Each round gives a ratio of its own, so that a slow spell of the machine cancels out.
 * @param {Row} row
 * @param {string} ours
 * @param {string[]} theirs
 * @returns {number | undefined}
 */
export function speedUp(row, ours, theirs) {
  const own = row.seconds[ours];
  const rivals = samplesOf(row, theirs);
  if (!own || rivals.length === 0) return undefined;
  return Math.min(...rivals.map((rival) => median(rival.map((time, round) => time / own[round]))));
}

/**
 * The time of a way of calling over the plain Sync call's.
 * @param {Row} row
 * @param {string} way
 * @returns {number | undefined}
 */
export const overSync = (row, way) => speedUp(row, "sync", [way]);
