// Turns the command line into the sessions to measure.
import { parseArgs } from "node:util";
import { KiB, MiB, OPS, SIZES } from "./cases.js";
import { CONTENDERS, PEERS } from "./contenders.js";

export const USAGE = `npm run bench -- [flags]

With no flags: Rankwise's latency and bandwidth by op and size, with 2 ranks on shared memory.

  --peers            Compare with the peers. Alone, it measures all that the targets need
  --ops LIST         Of ${Object.keys(OPS).join(",")}
  --sizes LIST       In bytes, or such as 64K,16M
  --ranks LIST       Group sizes
  --transport LIST   Of shm,tcp
  --contenders LIST  Of ${Object.keys(CONTENDERS).join(",")}
  --rounds N         Turns of each contender at each case (5)
  --rewrite          Write the input afresh before every call
  --probes           Only the checks of busy JavaScript, an idle rank and 1 GiB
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

/** What the targets are stated for. */
const TARGET_SESSIONS = [
  {},
  { rewrite: true, contenders: ["sync", ...PEERS] },
  { transport: "tcp", contenders: ["sync", "openmpi", "gloo"] },
  ...[4, 8].map((ranks) => ({ ranks, ops: ["allReduce"], contenders: ["sync", "openmpi"] })),
];

function parse(args) {
  const flag = { type: "boolean", default: false };
  const { values } = parseArgs({
    args,
    options: {
      ...Object.fromEntries(Object.keys(LISTS).map((name) => [name, { type: "string" }])),
      peers: flag,
      rewrite: flag,
      probes: flag,
      help: flag,
      rounds: { type: "string", default: "5" },
      out: { type: "string", default: ".cache/bench" },
    },
  });
  for (const [name, read] of Object.entries(LISTS)) {
    values[name] &&= [...new Set(values[name].split(",").map(read))];
  }
  return { ...values, rounds: amount("rounds", 1)(values.rounds) };
}

export function readPlan(args) {
  const { peers, ops, sizes, ranks, transport, contenders, rewrite, rounds, probes, out, help } =
    parse(args);
  const isFull = peers && !(ops || sizes || ranks || transport || contenders || rewrite);
  const chosen = (ranks ?? [2]).flatMap((ranks) =>
    (transport ?? ["shm"]).map((transport) => ({ ranks, transport })),
  );
  const sessions = (isFull ? TARGET_SESSIONS : chosen).map((session) => {
    const rivals = PEERS.filter(
      (name) => peers && (name !== "mpich" || session.transport !== "tcp"),
    );
    return {
      ranks: 2,
      transport: "shm",
      rewrite,
      rounds,
      ops: ops ?? Object.keys(OPS),
      sizes: sizes ?? SIZES,
      contenders: contenders ?? ["sync", "awaited", ...rivals],
      ...session,
    };
  });
  return { sessions: probes ? [] : sessions, probes: probes || isFull, out, help };
}

export const hasPeers = ({ contenders }) => contenders.some((name) => PEERS.includes(name));

export const titleOf = ({ ranks, transport, rewrite }) =>
  `${ranks} ranks, ${transport === "shm" ? "one host" : "TCP alone"}${rewrite ? ", input rewritten" : ""}`;
