// Turns the command line into the sessions to measure.
import { parseArgs } from "node:util";
import { KiB, MiB, OPS, SIZES } from "./cases.js";
import { CONTENDERS, MPIS, PEERS, WAYS, variantsOf } from "./contenders.js";
import { bindableCores } from "./machine.js";
import { CROWDED_SIZES } from "./targets.js";

/**
 * @typedef {object} Session
 * @property {number} ranks
 * @property {"shm" | "tcp"} transport
 * @property {boolean} rewrite
 * @property {boolean} crowded
 * @property {number} rounds
 * @property {string[]} ops
 * @property {number[]} sizes
 * @property {string[]} contenders
 * @property {import("./contenders.js").Variant[]} variants
 */
/** @typedef {{ sessions: Session[], probes: boolean, out: string, help: boolean }} Plan */

const ROUNDS = 15;

export const USAGE = `npm run bench -- [flags]

With no flags: Rankwise's latency and bandwidth by op and size, with 2 ranks on shared memory.

  --peers            Compare with the peers. Alone, it measures all that the targets need
  --ops LIST         Of ${Object.keys(OPS).join(",")}
  --sizes LIST       In bytes, or such as 64K,16M
  --ranks LIST       Group sizes
  --transport LIST   Of shm,tcp
  --contenders LIST  Of ${Object.keys(CONTENDERS).join(",")}
                     An MPI runs both bound to cores and unbound, and the better counts
  --rounds N         Turns of each contender at each case (up to ${ROUNDS})
  --rewrite          Write the input afresh before every call
  --crowded          Only the comparison with Gloo on a host full of spinning processes
  --probes           Only the checks of busy JavaScript, an idle rank, 1 GiB and pending calls
  --out FOLDER       Where a comparison's table, JSON and plots go (.cache/bench)`;

function oneOf(flag, known) {
  return (item) => {
    if (known.includes(item)) return item;
    throw new Error(`--${flag} takes ${known.join(", ")}, not "${item}"`);
  };
}

function amount(flag, least) {
  return (item) => {
    const [, digits, unit] = /^(\d+)([KM]?)$/.exec(item) ?? [];
    const value = digits * ({ K: KiB, M: MiB }[unit] ?? 1);
    if (value >= least && value <= 1024 * MiB) return value;
    throw new Error(`--${flag} takes whole numbers from ${least} to 1024M, not "${item}"`);
  };
}

const LISTS = {
  ops: oneOf("ops", Object.keys(OPS)),
  sizes: amount("sizes", 4),
  ranks: amount("ranks", 2),
  transport: oneOf("transport", ["shm", "tcp"]),
  contenders: oneOf("contenders", Object.keys(CONTENDERS)),
};

const CROWDED = {
  crowded: true,
  ops: ["allReduce"],
  sizes: CROWDED_SIZES,
  contenders: ["sync", "awaited", "gloo"],
};

/** What the targets are stated for. Fewer rounds in the lesser sessions keep a full run short. */
const TARGET_SESSIONS = [
  {},
  { rewrite: true, rounds: 5, contenders: ["sync", ...MPIS] },
  { transport: "tcp", rounds: 9, contenders: ["sync", "openmpi", "gloo"] },
  ...[4, 8].map((ranks) => ({
    ranks,
    rounds: 7,
    ops: ["allReduce"],
    contenders: ["sync", "openmpi"],
  })),
  CROWDED,
];

/**
 * @param {string[]} args
 * @returns {Record<string, any>} Each flag's value.
 */
function parse(args) {
  const flag = { type: "boolean", default: false };
  const { values } = parseArgs({
    args,
    options: {
      ...Object.fromEntries(Object.keys(LISTS).map((name) => [name, { type: "string" }])),
      peers: flag,
      rewrite: flag,
      crowded: flag,
      probes: flag,
      help: flag,
      rounds: { type: "string" },
      out: { type: "string", default: ".cache/bench" },
    },
  });
  for (const [name, read] of Object.entries(LISTS)) {
    values[name] &&= [...new Set(values[name].split(",").map(read))];
  }
  return {
    ...values,
    rounds: values.rounds === undefined ? undefined : amount("rounds", 1)(values.rounds),
  };
}

/**
 * Those that a session has unless the flags name others.
 * @param {Partial<Session>} session
 * @param {boolean} peers
 * @returns {string[]}
 */
function defaultContenders({ ranks, transport, rewrite }, peers) {
  if (!peers) return ["sync", "awaited"];
  if (transport === "tcp") return ["sync", "awaited", "openmpi", "gloo"];
  return ["sync", ...(ranks === 2 && !rewrite ? WAYS : ["awaited"]), ...PEERS];
}

/**
 * Leaves out what needs a core for each rank, if there are too few.
 * @param {string[]} names
 * @param {boolean} canBind
 * @returns {Pick<Session, "contenders" | "variants">}
 */
function runnable(names, canBind) {
  const variants = names.flatMap(variantsOf).filter(({ isBound }) => canBind || !isBound);
  if (variants.length === 0) throw new Error("binding needs Linux, and a core for each rank");
  return { contenders: [...new Set(variants.map(({ name }) => name))], variants };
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
  const chosen = (lists.ranks ?? [2]).flatMap((ranks) =>
    (lists.transport ?? ["shm"]).map((transport) => ({
      ranks,
      transport,
      ...(crowded && CROWDED),
    })),
  );
  const sessions = (isFull ? TARGET_SESSIONS : chosen).map((preset) => {
    const session = { ranks: 2, transport: "shm", rewrite, crowded: false, ...preset };
    const names = lists.contenders ?? preset.contenders ?? defaultContenders(session, peers);
    return {
      ...session,
      rounds: rounds ?? preset.rounds ?? ROUNDS,
      ops: lists.ops ?? preset.ops ?? Object.keys(OPS),
      sizes: lists.sizes ?? preset.sizes ?? SIZES,
      ...runnable(names, session.ranks <= cores),
    };
  });
  return { sessions: probes && !crowded ? [] : sessions, probes: probes || isFull, out, help };
}

export const hasPeers = ({ contenders }) => contenders.some((name) => PEERS.includes(name));

/** @type {(session: Pick<Session, "ranks" | "transport" | "rewrite" | "crowded">) => string} */
export const titleOf = ({ ranks, transport, rewrite, crowded }) =>
  [
    `${ranks} ranks`,
    transport === "shm" ? "one host" : "TCP alone",
    rewrite && "input rewritten",
    crowded && "crowded",
  ]
    .filter(Boolean)
    .join(", ");
