// The performance targets, each judged from the measurements as met or missed.
import { KiB, MiB, OPS, SIZES, casesOf, showSize } from "./cases.js";
import { MPIS } from "./contenders.js";
import { titleOf } from "./plan.js";
import { figure, geometricMean, speedUp } from "./statistics.js";

const upTo = (limit) => SIZES.filter((bytes) => bytes <= limit);
const from = (limit) => SIZES.filter((bytes) => bytes >= limit);
const allReduce = (sizes) => ({ ops: ["allReduce"], sizes });
const RIVALS = { MPI: MPIS, "Open MPI": ["openmpi"], Gloo: ["gloo"] };

const ONE_HOST = [
  { rival: "MPI", atLeast: 1.25, mean: true },
  { rival: "MPI", atLeast: 0.6 },
  { rival: "MPI", atLeast: 1 / 1.5, ...allReduce(upTo(KiB)) },
  { rival: "MPI", atLeast: 1.5, ...allReduce(from(16 * MiB)) },
  { rival: "Gloo", atLeast: 4, ...allReduce(from(16 * MiB)) },
];

/** Each is for its slowest case, or with `mean` for the geometric mean of its cases. */
const SPEED_TARGETS = [
  ...ONE_HOST,
  { rival: "MPI", atLeast: 1 / 3, ours: "awaited", ...allReduce(upTo(KiB)) },
  { rival: "Gloo", atLeast: 100, ours: "awaited", ...allReduce([8]) },
  { rival: "Gloo", atLeast: 2, ours: "awaited", ...allReduce([16 * MiB]) },
  ...ONE_HOST.map((target) => ({ ...target, rewrite: true })),
  { transport: "tcp", rival: "Open MPI", atLeast: 1, mean: true },
  { transport: "tcp", rival: "Gloo", atLeast: 20, ...allReduce(upTo(KiB)) },
  { transport: "tcp", rival: "Gloo", atLeast: 1.3, ...allReduce([64 * MiB]) },
  ...[4, 8].flatMap((ranks) => [
    { ranks, rival: "Open MPI", atLeast: 1, ...allReduce(from(MiB)) },
    { ranks, rival: "Open MPI", atLeast: 1 / 2, ...allReduce([8]) },
  ]),
].map((target) => ({
  ranks: 2,
  transport: "shm",
  rewrite: false,
  ours: "sync",
  ops: Object.keys(OPS),
  sizes: SIZES,
  ...target,
}));

function scopeOf({ ours, ops, sizes, mean }) {
  const all = mean ? "geometric mean" : "every case";
  const cases = ops.length > 1 ? all : `${ops[0]} of ${sizes.map(showSize).join(", ")}`;
  return `${ours === "sync" ? "Sync" : ours}, ${cases}`;
}

function judgeSpeed(target, sessions) {
  const session = sessions.find((candidate) => titleOf(candidate) === titleOf(target));
  const rivals = RIVALS[target.rival];
  const wanted = casesOf(target);
  const measured = (session?.rows ?? [])
    .filter(({ op, bytes }) => wanted.some((one) => one.op === op && one.bytes === bytes))
    .map((row) => ({ ...row, ratio: speedUp(row, target.ours, rivals) }))
    .filter(({ ratio }) => ratio)
    .toSorted((a, b) => a.ratio - b.ratio);
  if (measured.length === 0) return [];

  const [worst] = measured;
  const ratio = target.mean ? geometricMean(measured.map((row) => row.ratio)) : worst.ratio;
  const isWhole =
    measured.length === wanted.length && rivals.every((name) => session.contenders.includes(name));
  const verdict = ratio >= target.atLeast ? "met" : "MISSED";
  return {
    case: `${titleOf(target)}, ${scopeOf(target)}`,
    target: `${figure(target.atLeast)}× ${target.rival}'s speed`,
    measured: `${figure(ratio)}×${target.mean ? "" : ` (${worst.op}, ${showSize(worst.bytes)})`}`,
    verdict: isWhole ? verdict : `${verdict} (partial run)`,
  };
}

function judgeProbes({ busyMs, idleShare, extraMiB, overLinear }) {
  return [
    [
      "a 16 MiB async allReduce beside busy JavaScript",
      "needs no turn of the event loop",
      busyMs === null ? "never finished" : `in place after ${figure(busyMs)} ms`,
      busyMs !== null,
    ],
    ["a rank waiting 10 s", "under 2% of a core", `${figure(100 * idleShare)}%`, idleShare < 0.02],
    ["a 1 GiB allReduce", "under 64 MiB extra a rank", `${figure(extraMiB)} MiB`, extraMiB < 64],
    ["a 1 GiB allReduce", "1.3× linear from 100 MiB", `${figure(overLinear)}×`, overLinear <= 1.3],
  ].map(([scope, target, measured, met]) => ({
    case: scope,
    target,
    measured,
    verdict: met ? "met" : "MISSED",
  }));
}

/** Targets of which nothing was measured are left out. */
export const judge = ({ sessions, probes }) => [
  ...SPEED_TARGETS.flatMap((target) => judgeSpeed(target, sessions)),
  ...(probes ? judgeProbes(probes) : []),
];

export function verdictTable(verdicts) {
  const titles = Object.keys(verdicts[0]);
  const widths = titles.map((title) =>
    Math.max(title.length, ...verdicts.map((verdict) => verdict[title].length)),
  );
  const line = (cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`;
  const rows = [titles, widths.map((width) => "-".repeat(width)), ...verdicts.map(Object.values)];
  return `\n## Targets\n\n${rows.map(line).join("\n")}`;
}
