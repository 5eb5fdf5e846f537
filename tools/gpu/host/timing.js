// What is timed, and the table of its results.
import { runRanks } from "@rankwise/core/testing";
import { figure, median } from "../../bench/statistics.js";

const ROUNDS = 5;
const FLOAT32_BYTES = 4;

/** From one element up, by factors of 16. */
export function planUpTo(maxBytes, maxCalls) {
  const counts = [1];
  for (let count = 16; count * FLOAT32_BYTES <= maxBytes; count *= 16) counts.push(count);
  return ["allReduce", "allGather"].flatMap((op) =>
    counts.map((count) => {
      const calls = Math.min(Math.ceil(2 ** 26 / count), maxCalls);
      return { op, count, calls, rounds: ROUNDS };
    }),
  );
}

/** Gives each rank's samples. */
export const timeRankwise = (checkCalls, options, plan) =>
  runRanks(new URL("timing-rank.js", import.meta.url), { ...options, args: { plan, checkCalls } });

/** The median of the rounds, each as long as its slowest rank took. */
const microseconds = (byRank, row) =>
  1e6 * median(byRank[0][row].map((_, round) => Math.max(...byRank.map((own) => own[row][round]))));

/** Each of the three holds every rank's samples, though `pytorch` may be missing. */
export function tableOf(plan, { unchecked, checked, pytorch }) {
  const rows = plan.map(({ op, count }, row) => {
    const [off, on, theirs] = [unchecked, checked, pytorch].map(
      (all) => all && microseconds(all, row),
    );
    const figures = [off, on, theirs, theirs && theirs / off].map((x) => (x ? figure(x) : "–"));
    return { cells: [op, `${count * FLOAT32_BYTES}`, ...figures], isSlower: off > theirs };
  });
  const head = [
    "call".padStart(9),
    "input bytes",
    "checkCalls off µs",
    "checkCalls on µs",
    "PyTorch µs",
    "PyTorch ÷ off",
  ];
  const line = (cells) =>
    `| ${cells.map((cell, i) => cell.padStart(head[i].length)).join(" | ")} |`;
  const rule = head.map((title) => ":".padStart(title.length, "-"));
  const slower = rows.filter(({ isSlower }) => isSlower).length;
  const verdict = pytorch
    ? `With checkCalls off, Rankwise is slower in ${slower} of ${rows.length} rows. The target is 0.`
    : "There is no time of PyTorch's to compare with.";
  return [...[head, rule, ...rows.map(({ cells }) => cells)].map(line), "", verdict].join("\n");
}
