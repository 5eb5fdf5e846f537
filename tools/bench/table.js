// A scenario's tables: the implementations' times, then the ways of calling over the plain Sync call.
import { defined } from "../narrow.js";
import { OPS, showSize } from "./cases.js";
import { IMPLEMENTATIONS, MPIS, WAYS } from "./implementations.js";
import { SPINNERS } from "./spinners.js";
import { streamedTable } from "./markdown.js";
import { hasPeers, titleOf } from "./plan.js";
import { overSync, secondsOf, speedUp } from "./ratios.js";
import { figure } from "./statistics.js";

/** @import { Name } from "./implementations.js" */
/** @import { Scenario } from "./plan.js" */
/** @import { Row } from "./scenario.js" */
/** @typedef {import("./markdown.js").Column<Row>} Column */

/** @type {Column[]} */
const CASE_COLUMNS = [
  ["op".padStart(13), ({ op }) => op],
  ["size".padStart(7), ({ bytes }) => showSize(bytes)],
];

/** @type {(name: Name) => Column} */
const timeColumn = (name) => [
  `${IMPLEMENTATIONS[name].title} µs`,
  (row) => figure(secondsOf(row, name) * 1e6),
];

/** @type {(way: Name) => Column} */
const wayColumn = (way) => [
  IMPLEMENTATIONS[way].title,
  (row) => figure(defined(overSync(row, way))),
];

/**
 * As in nccl-tests: size over time, and that scaled to the traffic of one link.
 * @param {Name} name
 * @param {number} ranks
 * @returns {Column[]}
 */
function bandwidthColumns(name, ranks) {
  /** @type {(row: Row) => number} */
  const algorithm = (row) => (4 * row.count) / secondsOf(row, name) / 1e9;
  return [
    ["algbw GB/s", (row) => algorithm(row).toFixed(2)],
    ["busbw GB/s", (row) => (algorithm(row) * OPS[row.op].busFactor(ranks)).toFixed(2)],
  ];
}

/** @type {(scenario: Scenario) => Column[]} */
function ratioColumns({ implementations }) {
  const ours = /** @type {const} */ (["sync", "awaited"]).find((name) =>
    implementations.includes(name),
  );
  if (!ours) return [];
  /** @type {Record<string, Name[]>} */
  const baselines = { MPI: MPIS, Gloo: ["gloo"] };
  return Object.entries(baselines)
    .filter(([, names]) => names.some((name) => implementations.includes(name)))
    .map(([title, names]) => [
      `speed ÷ ${title}`,
      (row) => figure(defined(speedUp(row, ours, names))),
    ]);
}

/**
 * The ways that go in the second table. The awaited call has its time in the first, so it does not get
 * a table to itself.
 * @type {(scenario: Scenario) => Name[]}
 */
function waysOf({ implementations }) {
  const ways = WAYS.filter((way) => implementations.includes(way));
  return implementations.includes("sync") && ways.some((way) => way !== "awaited") ? ways : [];
}

/** @type {(scenario: Scenario) => string} */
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
 * @param {Scenario} scenario
 * @returns {{ head: string, row: (row: Row) => string }}
 */
export function timesTable(scenario) {
  const ways = waysOf(scenario);
  const timed = scenario.implementations.filter(
    (name) => name === "awaited" || !ways.includes(name),
  );
  const { head, row } = streamedTable([
    ...CASE_COLUMNS,
    ...(hasPeers(scenario)
      ? [...timed.map(timeColumn), ...ratioColumns(scenario)]
      : timed.flatMap((name) => [timeColumn(name), ...bandwidthColumns(name, scenario.ranks)])),
  ]);
  return { head: `\n## ${titleOf(scenario)}\n\n${methodOf(scenario)}\n\n${head}`, row };
}

/**
 * @param {Scenario} scenario
 * @param {Row[]} rows
 * @returns {string | undefined}
 */
export function waysTable(scenario, rows) {
  const ways = waysOf(scenario);
  if (ways.length === 0) return undefined;
  const { head, row } = streamedTable([...CASE_COLUMNS, ...ways.map(wayColumn)]);
  return [
    "\n### Ways of calling\n",
    "Time over the plain Sync call's in the same rounds, so lower is better. Every Rankwise process but",
    "the fresh one has first used every method and dtype.\n",
    head,
    ...rows.map(row),
  ].join("\n");
}
