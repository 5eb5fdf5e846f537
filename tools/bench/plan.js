// Turns the command line into the scenarios to measure.
import { parseArgs } from "node:util";
import { keysOf } from "../narrow.js";
import { COMMON_OPS, KiB, MiB, OPS, SIZES } from "./cases.js";
import { IMPLEMENTATIONS, MPIS, PEERS, WAYS, variantsOf } from "./implementations.js";
import { bindableCores } from "./machine.js";
import { CROWDED_SIZES } from "./targets.js";

/** @import { Op } from "./cases.js" */
/** @import { Name, Transport, Variant } from "./implementations.js" */
/**
 * @typedef {object} Conditions
 * @property {number} ranks
 * @property {Transport} transport
 * @property {boolean} rewrite Whether the input is written afresh before every call.
 * @property {boolean} crowded Whether other processes keep every core busy.
 */
/**
 * @typedef {object} Coverage
 * @property {number} rounds
 * @property {Op[]} ops
 * @property {number[]} sizes
 * @property {Name[]} implementations
 * @property {Variant[]} variants
 */
/** @typedef {Conditions & Coverage} Scenario What is measured in one launch, and shown in one table. */
/**
 * @typedef {object} Flags
 * @property {Op[] | undefined} ops
 * @property {number[] | undefined} sizes
 * @property {number[] | undefined} ranks
 * @property {Transport[] | undefined} transport
 * @property {Name[] | undefined} implementations
 * @property {number | undefined} rounds
 * @property {boolean} peers
 * @property {boolean} rewrite
 * @property {boolean} crowded
 * @property {boolean} probes
 * @property {boolean} help
 * @property {string} out
 */
/** @typedef {{ scenarios: Scenario[], probes: boolean, out: string, help: boolean }} Plan */

const ROUNDS = 15;
/** @type {Record<Transport, string>} */
const TRANSPORT_TITLES = { shm: "one host", tcp: "TCP alone", ucx: "UCX alone" };

export const USAGE = `npm run bench -- [flags]

With no flags: Rankwise's latency and bandwidth by op and size, with 2 ranks on shared memory.

  --peers            Compare with the peers. Alone, it measures all that the targets need
  --ops LIST         Of ${Object.keys(OPS).join(",")}
  --sizes LIST       In bytes, or such as 64K,16M
  --ranks LIST       Group sizes
  --transport LIST   Of shm,tcp,ucx
  --contenders LIST  Implementations, of ${Object.keys(IMPLEMENTATIONS).join(",")}
                     An MPI runs both bound to cores and unbound, and the better counts
  --rounds N         Turns of each implementation at each case (up to ${ROUNDS})
  --rewrite          Write the input afresh before every call
  --crowded          Only the comparison with Gloo on a host full of spinning processes
  --probes           Only the checks of busy JavaScript, an idle rank, 1 GiB, pending calls and messages()
  --out FOLDER       Where a comparison's table, JSON and plots go (.cache/bench)`;

/** @type {<T extends string>(flag: string, known: readonly T[]) => (item: string) => T} */
function oneOf(flag, known) {
  return (item) => {
    const found = known.find((name) => name === item);
    if (found !== undefined) return found;
    throw new Error(`--${flag} takes ${known.join(", ")}, not "${item}"`);
  };
}

/** @type {(flag: string, least: number) => (item: string) => number} */
function amount(flag, least) {
  return (item) => {
    const [, digits, unit] = /^(\d+)([KM]?)$/.exec(item) ?? [];
    const value = Number(digits) * (unit === "M" ? MiB : unit === "K" ? KiB : 1);
    if (value >= least && value <= 1024 * MiB) return value;
    throw new Error(`--${flag} takes whole numbers from ${least} to 1024M, not "${item}"`);
  };
}

/** @type {<T>(text: string | undefined, read: (item: string) => T) => T[] | undefined} */
const listOf = (text, read) =>
  text === undefined ? undefined : [...new Set(text.split(",").map(read))];

/** @type {Partial<Scenario>} */
const CROWDED = {
  crowded: true,
  ops: ["allReduce"],
  sizes: CROWDED_SIZES,
  implementations: ["sync", "awaited", "gloo"],
};

/**
 * The scenarios that the targets need. Fewer rounds in the secondary ones keep a full run short.
 * @type {Partial<Scenario>[]}
 */
const TARGET_SCENARIOS = [
  {},
  { rewrite: true, rounds: 5, implementations: ["sync", ...MPIS] },
  { ops: ["scan"], implementations: ["sync", "awaited", ...MPIS] },
  { transport: "tcp", rounds: 9, implementations: ["sync", "openmpi", "gloo"] },
  { transport: "ucx", rounds: 7, implementations: ["sync", "openmpi"] },
  ...[4, 8].map(
    /** @returns {Partial<Scenario>} */ (ranks) => ({
      ranks,
      rounds: 7,
      ops: ["allReduce"],
      implementations: ["sync", "openmpi"],
    }),
  ),
  CROWDED,
];

/** @type {(args: string[]) => Flags} */
function parse(args) {
  const flag = /** @type {const} */ ({ type: "boolean", default: false });
  const text = /** @type {const} */ ({ type: "string" });
  const { ops, sizes, ranks, transport, contenders, rounds, ...rest } = parseArgs({
    args,
    options: {
      ops: text,
      sizes: text,
      ranks: text,
      transport: text,
      contenders: text,
      peers: flag,
      rewrite: flag,
      crowded: flag,
      probes: flag,
      help: flag,
      rounds: text,
      out: { ...text, default: ".cache/bench" },
    },
  }).values;
  return {
    ...rest,
    ops: listOf(ops, oneOf("ops", keysOf(OPS))),
    sizes: listOf(sizes, amount("sizes", 4)),
    ranks: listOf(ranks, amount("ranks", 2)),
    transport: listOf(transport, oneOf("transport", keysOf(TRANSPORT_TITLES))),
    implementations: listOf(contenders, oneOf("contenders", keysOf(IMPLEMENTATIONS))),
    rounds: rounds === undefined ? undefined : amount("rounds", 1)(rounds),
  };
}

/**
 * The implementations of a scenario, unless the flags name others.
 * @param {Conditions} scenario
 * @param {boolean} peers
 * @returns {Name[]}
 */
function defaultImplementations({ ranks, transport, rewrite }, peers) {
  if (!peers) return ["sync", "awaited"];
  if (transport === "tcp") return ["sync", "awaited", "openmpi", "gloo"];
  if (transport === "ucx") return ["sync", "awaited", "openmpi"];
  return ranks === 2 && !rewrite ? ["sync", ...WAYS, ...PEERS] : ["sync", "awaited", ...PEERS];
}

/**
 * Leaves out what needs a core for each rank, if there are too few.
 * @param {Name[]} names
 * @param {boolean} canBind
 * @returns {Pick<Scenario, "implementations" | "variants">}
 */
function runnable(names, canBind) {
  const variants = names.flatMap(variantsOf).filter(({ isBound }) => canBind || !isBound);
  if (variants.length === 0) throw new Error("binding needs Linux, and a core for each rank");
  return { implementations: [...new Set(variants.map(({ name }) => name))], variants };
}

/**
 * @param {string[]} args
 * @param {number} cores How many the ranks can be bound to.
 * @returns {Plan}
 */
export function readPlan(args, cores = bindableCores().length) {
  const { peers, probes, crowded, rewrite, rounds, out, help, ...lists } = parse(args);
  if (crowded && rewrite) throw new Error("--crowded takes no --rewrite");
  const isFull = peers && !(Object.values(lists).some(Boolean) || rewrite || crowded || probes);
  /** @type {Partial<Scenario>[]} */
  const chosen = (lists.ranks ?? [2]).flatMap((ranks) =>
    (lists.transport ?? ["shm"]).map((transport) => ({
      ranks,
      transport,
      ...(crowded && CROWDED),
    })),
  );
  const scenarios = (isFull ? TARGET_SCENARIOS : chosen).map((preset) => {
    /** @type {Conditions} */
    const scenario = { ranks: 2, transport: "shm", rewrite, crowded: false, ...preset };
    const names =
      lists.implementations ?? preset.implementations ?? defaultImplementations(scenario, peers);
    const ops = lists.ops ?? preset.ops ?? COMMON_OPS;
    const hasScan = ops.includes("scan");
    if (hasScan && lists.implementations?.includes("gloo")) throw new Error("Gloo has no scan");
    return {
      ...scenario,
      rounds: rounds ?? preset.rounds ?? ROUNDS,
      ops,
      sizes: lists.sizes ?? preset.sizes ?? SIZES,
      ...runnable(
        names.filter((name) => !hasScan || name !== "gloo"),
        scenario.ranks <= cores,
      ),
    };
  });
  return { scenarios: probes && !crowded ? [] : scenarios, probes: probes || isFull, out, help };
}

/** @type {(scenario: Scenario) => boolean} */
export const hasPeers = ({ implementations }) =>
  implementations.some((name) => PEERS.includes(name));

/** @type {(scenario: Conditions & { ops: Op[] }) => boolean} */
export const isOfScan = ({ ops }) => ops.join() === "scan";

/** @type {(conditions: Conditions) => string} */
export const titleOf = ({ ranks, transport, rewrite, crowded }) =>
  [
    `${ranks} ranks`,
    TRANSPORT_TITLES[transport],
    rewrite && "input rewritten",
    crowded && "crowded",
  ]
    .filter(Boolean)
    .join(", ");
