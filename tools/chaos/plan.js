// Turns a seed into a round: its ranks, groups, program and fault.
import { seeded } from "rankwise-test-utils/random";
import { defined } from "../narrow.js";
import { METHODS, range } from "./calls.js";

/** @import { Random } from "rankwise-test-utils/random" */
/** @import { Method } from "./calls.js" */
/**
 * @typedef {object} Step One call of the program. Its ranks are relative to its group.
 * @property {number} group An index into the plan's groups.
 * @property {Method} method
 * @property {"sync" | "awaited" | "background"} mode
 * @property {"float32" | "float64" | "int32" | "uint8"} dtype
 * @property {number} count
 * @property {"sum" | "min" | "max"} op
 * @property {number} root
 * @property {number} shift How many ranks after its sender a message's receiver is.
 * @property {number} tag
 * @property {string} label
 */
/**
 * @typedef {object} Fault Its ranks are the world's.
 * @property {Exclude<keyof typeof FAULTS, "none">} kind
 * @property {number} at The index of the step during which it is injected.
 * @property {number} victim
 * @property {number} delayMs From the start of the victim's call.
 * @property {number} [otherEnd] Of a cut: the rank that the victim can no longer reach. A reset or an
 *   outage that has none is on all the victim's links.
 * @property {"cut" | "deafen" | "unplug"} [outage] Of an outage: what the network does.
 * @property {number} [healsAfterMs] Of a reset or an outage.
 * @property {number[]} [side] Of a partition: the victim, and the ranks that can still reach it.
 * @property {number} [diesInShrink] Of a kill: a second rank, which is killed during recovery.
 * @property {Partial<Step>} [change] Of a mismatch: what differs in the victim's call.
 */
/**
 * @typedef {object} Newcomer A process that asks to join. The members let it in after the program.
 * @property {"dies" | "stalls"} [fault]
 * @property {(typeof JOINING_STAGES)[number]} [stage] When it has its fault.
 * @property {number} [stallMs] Counted from when the members begin to call `grow()`, at the earliest.
 */
/**
 * @typedef {object} Plan
 * @property {number} seed
 * @property {number} size
 * @property {keyof typeof HOST_COUNTS} layout
 * @property {number[]} hosts Each process's host. The ranks are the first processes, and the
 *   newcomers are the rest.
 * @property {number} heartbeatTimeoutMs
 * @property {number[][]} groups The world ranks of each group. The first is the world.
 * @property {Step[]} steps
 * @property {number} closingFrom The index of the first step after the random ones.
 * @property {Fault | undefined} fault
 * @property {Newcomer[]} newcomers
 * @property {number[]} exitingRanks Their processes end after the round, while the others may still
 *   be at work.
 */

/** For the faults that only a missed heartbeat reveals. */
const SHORT_HEARTBEAT_TIMEOUT_MS = 1_500;
/** For the other faults, so that detecting one by heartbeat shows as a late error. */
const LONG_HEARTBEAT_TIMEOUT_MS = 60_000;

/** An outage that ends 2 s before the timeout must be survived. The rest is for a late `heal`. */
const OUTAGE_MARGIN_MS = 2_500;

const MAX_RANKS = 8;
const MAX_NEWCOMERS = 2;
export const MAX_PROCESSES = MAX_RANKS + MAX_NEWCOMERS;

/** The last three are around the exchanges through the store by which a group connects. */
const JOINING_STAGES = /** @type {const} */ ([
  "waiting",
  "before cards",
  "after cards",
  "after connected",
]);

/** How often each kind is chosen, relative to the others. */
const FAULTS = {
  none: 2,
  kill: 6,
  exit: 1,
  freeze: 2,
  mismatch: 5,
  abort: 2,
  cut: 2,
  partition: 1,
  reset: 3,
  outage: 2,
};
export const NETWORK_FAULTS = ["cut", "partition", "reset", "outage"];
const HOST_COUNTS = { "shared memory": 1, tcp: 1, "two hosts": 2, namespaces: Infinity };
/** @type {Record<string, number>} */
const MAX_COUNTS = { 8: 10, 2_000: 6, 40_000: 3, 400_000: 1 };

/** @type {(random: Random, groups: number[][], group: number) => Step} */
function planStep(random, groups, group) {
  const size = defined(groups[group]).length;
  return {
    group,
    method: random.pick(METHODS),
    mode: random.pick(["sync", "awaited", "background"]),
    dtype: random.pick(["float32", "float64", "int32", "uint8"]),
    count: random.below(Math.ceil(Number(random.weighted(MAX_COUNTS)) / Math.sqrt(size))),
    op: random.pick(["sum", "min", "max"]),
    root: random.below(size),
    shift: 1 + random.below(size - 1),
    tag: random.below(3),
    label: "",
  };
}

/**
 * A group's last two steps use every link and wait for every rank, so no fault can go unnoticed.
 * @type {(random: Random, groups: number[][], group: number) => Step[]}
 */
const closingSteps = (random, groups, group) =>
  /** @type {const} */ (["allToAllSingle", "barrier"]).map((method) => ({
    ...planStep(random, groups, group),
    method,
    mode: "awaited",
    count: 1,
  }));

/** @type {(random: Random, step: Step) => Partial<Step>} */
function planMismatch(random, { method, count, dtype, op }) {
  /** @type {Partial<Step>[]} */
  const changes = [
    { label: "odd one out" },
    { method: method === "barrier" ? "allReduce" : "barrier" },
  ];
  if (!/barrier|Object/.test(method)) {
    changes.push({ count: count + 1 }, { count: count > 0 ? 0 : 100_000 });
    changes.push({ dtype: dtype === "int32" ? "float32" : "int32" });
  }
  if (/reduce/i.test(method)) changes.push({ op: op === "sum" ? "max" : "sum" });
  return random.pick(changes);
}

/** @type {(random: Random, kind: Fault["kind"], groups: number[][], steps: Step[]) => Fault} */
function planFault(random, kind, groups, steps) {
  const at = random.below(steps.length);
  const step = defined(steps[at]);
  const world = defined(groups[0]);
  const victim = random.pick(defined(groups[step.group]));
  const other = random.pick(world.filter((rank) => rank !== victim));
  /** @type {Fault} */
  const fault = { kind, at, victim, delayMs: random.pick([0, 0, 0.05, 0.5, 3]) };
  if (kind === "cut") fault.otherEnd = other;
  if (kind === "reset") fault.healsAfterMs = random.pick([20, 100, 300, 1_000]);
  if (kind === "outage") {
    fault.healsAfterMs = random.pick([300, 1_000, 2_500]);
    fault.outage = random.pick(["cut", "cut", "deafen", "unplug"]);
  }
  if ((kind === "reset" || fault.outage === "cut") && random.chance(0.5)) fault.otherEnd = other;
  if (kind === "partition") {
    fault.side = world.filter((rank) => rank === victim || (rank !== other && random.chance(0.3)));
  }
  if (kind === "kill" && world.length > 2 && random.chance(0.3)) fault.diesInShrink = other;
  if (kind === "mismatch") {
    if (/send/i.test(step.method)) step.method = "allReduce";
    fault.change = planMismatch(random, step);
  }
  return fault;
}

/** @type {(fault: Fault | undefined) => number} */
function heartbeatTimeoutFor(fault) {
  if (fault?.kind === "outage") return defined(fault.healsAfterMs) + OUTAGE_MARGIN_MS;
  const isSilent = ["freeze", "cut", "partition"].includes(fault?.kind ?? "none");
  return isSilent ? SHORT_HEARTBEAT_TIMEOUT_MS : LONG_HEARTBEAT_TIMEOUT_MS;
}

/**
 * Each list of ranks that may go on after the fault.
 * @type {(plan: Pick<Plan, "size" | "fault">) => number[][]}
 */
export function allowedSurvivors({ size, fault }) {
  if (!fault || ["mismatch", "abort", "reset", "outage"].includes(fault.kind)) return [range(size)];
  const { kind, victim, otherEnd, side } = fault;
  /** @type {(ranks: number[]) => number[]} */
  const without = (ranks) => range(size).filter((rank) => !ranks.includes(rank));
  /** @type {(...sides: number[][]) => number[]} */
  const majority = (...sides) => sides.find(({ length }) => 2 * length > size) ?? [];
  if (kind === "kill" || kind === "exit") return [without(victimsOf(fault))];
  if (side) return [majority(side, without(side))];
  const excluded = otherEnd === undefined ? [victim] : [victim, otherEnd];
  return excluded.map((rank) => majority(without([rank])));
}

/**
 * The victim, and the second rank that is killed, if there is one.
 * @type {(fault: Fault) => number[]}
 */
export const victimsOf = ({ victim, diesInShrink }) =>
  diesInShrink === undefined ? [victim] : [victim, diesInShrink];

/**
 * At most one has a fault. None stalls for so long that the group could rightly expel it.
 * @type {(random: Random, heartbeatTimeoutMs: number) => Newcomer[]}
 */
function planNewcomers(random, heartbeatTimeoutMs) {
  const stalls = heartbeatTimeoutMs === LONG_HEARTBEAT_TIMEOUT_MS ? 2 : 0;
  const fault = random.weighted({ none: 2, dies: 2, stalls });
  /** @type {Newcomer[]} */
  const newcomers = range(1 + random.below(MAX_NEWCOMERS)).map(() => ({}));
  if (fault === "none") return newcomers;
  const stallMs = Number(random.weighted({ 100: 3, 700: 3, 3_500: 1 }));
  const stage = random.pick(JOINING_STAGES);
  return newcomers.with(0, { fault, stage, ...(fault === "stalls" && { stallMs }) });
}

/**
 * Without `cuts`, a round that would have a fault of the network freezes a rank instead.
 * @type {(seed: number, options: { cuts: boolean }) => Plan}
 */
export function planRound(seed, { cuts }) {
  const random = seeded(seed);
  const size = 2 + random.below(MAX_RANKS - 1);
  const subgroup = () => random.shuffled(range(size)).slice(0, 2 + random.below(size - 1));
  const groups = [range(size), ...range(random.below(3)).map(subgroup)];
  const steps = range(5 + random.below(25)).map(() =>
    planStep(random, groups, random.below(groups.length)),
  );

  let kind = random.weighted(FAULTS);
  /** @type {Plan["layout"]} */
  let layout = random.pick(["shared memory", "shared memory", "tcp", "two hosts"]);
  if (!cuts && NETWORK_FAULTS.includes(kind)) kind = "freeze";
  const fault = kind === "none" ? undefined : planFault(random, kind, groups, steps);
  const closingFrom = steps.length;
  for (const group of groups.keys()) steps.push(...closingSteps(random, groups, group));
  const heartbeatTimeoutMs = heartbeatTimeoutFor(fault);
  const grows = random.chance(0.2) && allowedSurvivors({ size, fault }).flat().length > 0;
  const newcomers = grows ? planNewcomers(random, heartbeatTimeoutMs) : [];
  if (cuts && (NETWORK_FAULTS.includes(kind) || (grows && random.chance(0.7))))
    layout = "namespaces";
  const hosts = range(size + newcomers.length).map((id) => id % HOST_COUNTS[layout]);
  const exitingRanks = range(size).filter(() => random.chance(0.05));
  return {
    seed,
    size,
    layout,
    hosts,
    heartbeatTimeoutMs,
    groups,
    steps,
    closingFrom,
    fault,
    newcomers,
    exitingRanks,
  };
}

/** @type {(plan: Plan) => string} */
export function describeRound({ size, layout, steps, fault, newcomers }) {
  const joining = newcomers.length > 0 ? ` and newcomers ${JSON.stringify(newcomers)}` : "";
  const setting = `${size} ranks${joining}, ${layout}`;
  if (!fault) return `${setting}, no fault`;
  const { kind, victim, at, ...details } = fault;
  return `${setting}, ${kind} of rank ${victim} ${JSON.stringify(details)} at step ${at} ${JSON.stringify(steps[at])}`;
}
