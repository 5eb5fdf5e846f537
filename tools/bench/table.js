// A session's tables: the contenders' times, and then the ways of calling over the plain Sync call.
import { OPS, showSize } from "./cases.js";
import { CONTENDERS, MPIS, WAYS } from "./contenders.js";
import { SPINNERS } from "./crowd.js";
import { streamedTable } from "./markdown.js";
import { hasPeers, titleOf } from "./plan.js";
import { overSync, secondsOf, speedUp } from "./ratios.js";
import { figure } from "./statistics.js";

/** @import { Session } from "./plan.js" */
/** @import { Row } from "./session.js" */
/** @typedef {import("./markdown.js").Column<Row>} Column */

/** @type {Column[]} */
const CASE_COLUMNS = [
  ["op".padStart(13), ({ op }) => op],
  ["size".padStart(7), ({ bytes }) => showSize(bytes)],
];

/** @type {(name: string) => Column} */
const timeColumn = (name) => [
  `${CONTENDERS[name].title} µs`,
  (row) => figure(secondsOf(row, name) * 1e6),
];

/**
 * As in nccl-tests: size over time, and that scaled to the traffic of one link.
 * @param {string} name
 * @param {number} ranks
 * @returns {Column[]}
 */
function bandwidthColumns(name, ranks) {
  const algorithm = (row) => (4 * row.count) / secondsOf(row, name) / 1e9;
  return [
    ["algbw GB/s", (row) => algorithm(row).toFixed(2)],
    ["busbw GB/s", (row) => (algorithm(row) * OPS[row.op].busFactor(ranks)).toFixed(2)],
  ];
}

/** @type {(session: Session) => Column[]} */
function ratioColumns({ contenders }) {
  const ours = ["sync", "awaited"].find((name) => contenders.includes(name));
  return Object.entries({ MPI: MPIS, Gloo: ["gloo"] })
    .filter(([, names]) => ours && names.some((name) => contenders.includes(name)))
    .map(([title, names]) => [`speed ÷ ${title}`, (row) => figure(speedUp(row, ours, names))]);
}

/**
 * Those that go in the second table. The awaited call has its time in the first, so it does not get
 * a table to itself.
 * @type {(session: Session) => string[]}
 */
function waysOf({ contenders }) {
  const ways = WAYS.filter((way) => contenders.includes(way));
  return contenders.includes("sync") && ways.some((way) => way !== "awaited") ? ways : [];
}

/** @type {(session: Session) => string} */
function methodOf({ variants, rounds, crowded }) {
  const mpis = variants.filter(({ name }) => MPIS.includes(name));
  const notes = [
    `float32, the slowest rank's time per call, the median of ${crowded ? "up to " : ""}${rounds} rounds, results verified.`,
  ];
  if (crowded) notes.push(`${SPINNERS} other processes spin, and the ranks compute between calls.`);
  if (mpis.some(({ isBound }) => isBound)) {
    notes.push(
      "Each MPI runs both bound to cores and unbound. Its time is the better of the two in each case,",
      "and a ratio is against the best of all.",
    );
  } else if (mpis.length > 0) notes.push("MPI runs unbound only: ranks cannot have a core each.");
  return notes.join("\n");
}

/**
 * @param {Session} session
 * @returns {{ head: string, row: (row: Row) => string }}
 */
export function timesTable(session) {
  const ways = waysOf(session);
  const timed = session.contenders.filter((name) => name === "awaited" || !ways.includes(name));
  const { head, row } = streamedTable([
    ...CASE_COLUMNS,
    ...(hasPeers(session)
      ? [...timed.map(timeColumn), ...ratioColumns(session)]
      : timed.flatMap((name) => [timeColumn(name), ...bandwidthColumns(name, session.ranks)])),
  ]);
  return { head: `\n## ${titleOf(session)}\n\n${methodOf(session)}\n\n${head}`, row };
}

/**
 * @param {Session} session
 * @param {Row[]} rows
 * @returns {string | undefined}
 */
export function waysTable(session, rows) {
  const ways = waysOf(session);
  if (ways.length === 0) return undefined;
  const { head, row } = streamedTable([
    ...CASE_COLUMNS,
    ...ways.map((way) => [CONTENDERS[way].title, (one) => figure(overSync(one, way))]),
  ]);
  return [
    "\n### Ways of calling\n",
    "Time over the plain Sync call's in the same rounds, so lower is better. Every Rankwise process but",
    "the fresh one has first used every method and dtype.\n",
    head,
    ...rows.map(row),
  ].join("\n");
}
