// What is timed, and the table of its results.
import { runRanks } from "@rankwise/core/testing";
import { figure, median } from "../../bench/statistics.js";
import { defined } from "../../narrow.js";

/** @import { Launch } from "./layouts.js" */
/** @typedef {{ op: "allReduce" | "allGather", count: number, calls: number, rounds: number }} Case */
/** @typedef {number[][]} Samples One rank's seconds per call, by case and round. */
/**
 * @typedef {object} Timings Each rank's samples. A step that failed or did not run has none.
 * @property {Samples[]} unchecked Rankwise with `checkCalls` off.
 * @property {Samples[] | undefined} checked
 * @property {Samples[] | undefined} pytorch
 */

export const ROUNDS = 5;
const FLOAT32_BYTES = 4;

/**
 * The sizes go from one element up, by factors of 16.
 * @type {(maxBytes: number, maxCalls: number) => Case[]}
 */
export function planUpTo(maxBytes, maxCalls) {
  const counts = [1];
  for (let count = 16; count * FLOAT32_BYTES <= maxBytes; count *= 16) counts.push(count);
  return /** @type {const} */ (["allReduce", "allGather"]).flatMap((op) =>
    counts.map((count) => {
      const calls = Math.min(Math.ceil(2 ** 26 / count), maxCalls);
      return { op, count, calls, rounds: ROUNDS };
    }),
  );
}

/** @type {(checkCalls: boolean, launch: Launch, plan: Case[]) => Promise<Samples[]>} */
export const timeRankwise = (checkCalls, launch, plan) =>
  runRanks(new URL("timing-rank.js", import.meta.url), { ...launch, args: { plan, checkCalls } });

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

/** @type {(plan: Case[], timings: Timings) => string} */
export function tableOf(plan, { unchecked, checked, pytorch }) {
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
