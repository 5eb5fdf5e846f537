// How one case's samples become times and ratios. An implementation counts at its better variant.
import { defined } from "../narrow.js";
import { variantsOf } from "./implementations.js";
import { median } from "./statistics.js";

/** @import { Name } from "./implementations.js" */
/** @import { Row } from "./scenario.js" */

/**
 * @param {Row} row
 * @param {Name[]} names
 * @returns {number[][]} The rounds of each variant that ran.
 */
const samplesOf = ({ seconds }, names) =>
  names.flatMap(variantsOf).flatMap(({ id }) => (seconds[id] ? [seconds[id]] : []));

/**
 * @param {Row} row
 * @param {Name} name
 * @returns {number}
 */
export const secondsOf = (row, name) => Math.min(...samplesOf(row, [name]).map(median));

/**
 * How many times faster `ours` is than the fastest of `theirs`, or undefined if either did not run.
 * Each round gives a ratio of its own, so that a slow spell of the machine cancels out.
 * @param {Row} row
 * @param {Name} ours
 * @param {Name[]} theirs
 * @returns {number | undefined}
 */
export function speedUp(row, ours, theirs) {
  const own = row.seconds[ours];
  const baselines = samplesOf(row, theirs);
  if (!own || baselines.length === 0) return undefined;
  return Math.min(
    ...baselines.map((baseline) =>
      median(baseline.map((time, round) => time / defined(own[round]))),
    ),
  );
}

/**
 * The time of a way of calling over the plain Sync call's.
 * @param {Row} row
 * @param {Name} way
 * @returns {number | undefined}
 */
export const overSync = (row, way) => speedUp(row, "sync", [way]);
