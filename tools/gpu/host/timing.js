// What is timed, and the tables of its results.
import { figure, median } from "../../bench/statistics.js";
import { defined } from "../../narrow.js";

/** @import { Result } from "./report.js" */
/** @import { Step } from "./steps.js" */
/** @typedef {{ op: (typeof OPS)[number], count: number, calls: number, rounds: number }} Row */
/** @typedef {number[][]} Samples One rank's seconds per call, by row and round. */
/** @typedef {{ byRank: Samples[], version?: string }} Measurement The value of a contender's result. */
/**
 * @typedef {object} Timings Each rank's samples. A contender that failed or did not run has none.
 * @property {Samples[]} unchecked Rankwise with `checkCalls` off.
 * @property {Samples[] | undefined} checked
 * @property {Samples[] | undefined} pytorch
 */

export const CONTENDERS = ["checkCalls off", "checkCalls on", "PyTorch"];

const OPS = /** @type {const} */ (["allReduce", "allGather", "enqueue"]);
const ROUNDS = 5;
const FLOAT32_BYTES = 4;
/** With more in flight, a full stream would block the enqueue. */
const MAX_ENQUEUED = 100;

const LEGEND = `float32, blocking until the result is in place. "enqueue" is the time for
an allReduce on a stream to return, with nothing awaited.
Each is the slowest rank's time, as the median of ${ROUNDS} rounds.`;

/**
 * The sizes go from one element up, by factors of 16.
 * @type {(maxBytes: number, maxCalls: number) => Row[]}
 */
export function planUpTo(maxBytes, maxCalls) {
  const counts = [1];
  for (let count = 16; count * FLOAT32_BYTES <= maxBytes; count *= 16) counts.push(count);
  return OPS.flatMap((op) =>
    counts.map((count) => {
      const calls = Math.min(
        Math.ceil(2 ** 26 / count),
        maxCalls,
        op === "enqueue" ? MAX_ENQUEUED : Infinity,
      );
      return { op, count, calls, rounds: ROUNDS };
    }),
  );
}

/**
 * The median of the rounds, each as long as its slowest rank took.
 * @type {(byRank: Samples[], row: number) => number}
 */
function microseconds(byRank, row) {
  const slowest = Array.from({ length: ROUNDS }, (_, round) =>
    Math.max(...byRank.map((samples) => defined(samples[row]?.[round]))),
  );
  return 1e6 * median(slowest);
}

/** @type {(plan: Row[], timings: Timings) => string} */
function tableOf(plan, { unchecked, checked, pytorch }) {
  const rows = plan.map(({ op, count }, row) => {
    const off = microseconds(unchecked, row);
    const [on, theirs] = [checked, pytorch].map((all) => all && microseconds(all, row));
    const figures = [off, on, theirs, theirs && theirs / off].map((x) => (x ? figure(x) : "–"));
    return {
      cells: [op, `${count * FLOAT32_BYTES}`, ...figures],
      isSlower: theirs !== undefined && off > theirs,
    };
  });
  const head = [
    "call".padStart(9),
    "input bytes",
    "checkCalls off µs",
    "checkCalls on µs",
    "PyTorch µs",
    "PyTorch ÷ off",
  ];
  /** @type {(cells: string[]) => string} */
  const line = (cells) =>
    `| ${cells.map((cell, i) => cell.padStart(defined(head[i]).length)).join(" | ")} |`;
  const rule = head.map((title) => ":".padStart(title.length, "-"));
  const slower = rows.filter(({ isSlower }) => isSlower).length;
  const summary = pytorch
    ? `With checkCalls off, Rankwise is slower in ${slower} of ${rows.length} rows. The target is 0.`
    : "There is no time of PyTorch's to compare with.";
  return [...[head, rule, ...rows.map(({ cells }) => cells)].map(line), "", summary].join("\n");
}

/** @type {(runs: { step: Step, results: Result[] }[]) => string} */
export function describeTimes(runs) {
  const sections = runs.flatMap(({ step: { layout, args }, results }) => {
    const [off, on, theirs] = results.map(
      ({ value }) => /** @type {Measurement | undefined} */ (value),
    );
    if (!off) return [];
    const timings = { unchecked: off.byRank, checked: on?.byRank, pytorch: theirs?.byRank };
    const beside = theirs ? [`Beside ${theirs.version}.`] : [];
    return [`### ${layout.title}`, ...beside, tableOf(defined(args.plan), timings)];
  });
  return sections.length > 0 ? [LEGEND, ...sections].join("\n\n") : "Nothing was timed.";
}
