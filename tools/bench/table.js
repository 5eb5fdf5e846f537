// A session as a Markdown table that also reads well in a terminal, a row at a time.
import { OPS, showSize } from "./cases.js";
import { CONTENDERS, MPIS } from "./contenders.js";
import { hasPeers, titleOf } from "./plan.js";
import { figure, median, speedUp } from "./statistics.js";

const timeColumn = (name) => [
  `${CONTENDERS[name].title} µs`,
  ({ seconds }) => figure(median(seconds[name]) * 1e6),
];

/** As in nccl-tests: size over time, and that scaled to the traffic of one link. */
function bandwidthColumns(name, ranks) {
  const algorithm = ({ count, seconds }) => (4 * count) / median(seconds[name]) / 1e9;
  return [
    ["algbw GB/s", (row) => algorithm(row).toFixed(2)],
    ["busbw GB/s", (row) => (algorithm(row) * OPS[row.op].busFactor(ranks)).toFixed(2)],
  ];
}

function ratioColumns({ contenders }) {
  const ours = ["sync", "awaited"].find((name) => contenders.includes(name));
  return Object.entries({ MPI: MPIS, Gloo: ["gloo"] })
    .filter(([, names]) => ours && names.some((name) => contenders.includes(name)))
    .map(([title, names]) => [`speed ÷ ${title}`, (row) => figure(speedUp(row, ours, names))]);
}

export function tableOf(session) {
  const { contenders, ranks, rounds } = session;
  const columns = [
    ["op".padStart(13), ({ op }) => op],
    ["size".padStart(7), ({ bytes }) => showSize(bytes)],
    ...(hasPeers(session)
      ? [...contenders.map(timeColumn), ...ratioColumns(session)]
      : contenders.flatMap((name) => [timeColumn(name), ...bandwidthColumns(name, ranks)])),
  ];
  const line = (cellOf) => `| ${columns.map(cellOf).join(" | ")} |`;
  return {
    head: [
      `\n## ${titleOf(session)}\n`,
      `float32, the slowest rank's time per call, the median of ${rounds} rounds, results verified.\n`,
      line(([title]) => title),
      line(([title]) => ":".padStart(title.length, "-")),
    ].join("\n"),
    row: (row) => line(([title, cell]) => cell(row).padStart(title.length)),
  };
}
