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
 * @property {number} [otherEnd] Of a cut: the rank that the victim can no longer reach.
 * @property {number[]} [side] Of a partition: the victim, and the ranks that can still reach it.
 * @property {number} [diesInShrink] Of a kill: a second rank, which is killed during recovery.
 * @property {Partial<Step>} [change] Of a mismatch: what differs in the victim's call.
 */
/**
 * @typedef {object} Plan
 * @property {number} seed
 * @property {number} size
 * @property {keyof typeof HOST_COUNTS} layout
 * @property {number[]} hosts Each rank's host.
 * @property {number} heartbeatTimeoutMs
 * @property {number[][]} groups The world ranks of each group. The first is the world.
 * @property {Step[]} steps
 * @property {Fault | undefined} fault
 * @property {number[]} exitingRanks Their processes end after the round, while the others may still
 *   be at work.
 */

/** For the faults that only a missed heartbeat reveals. */
const SHORT_HEARTBEAT_TIMEOUT_MS = 1_500;
/** For the other faults, so that detecting one by heartbeat shows as a late error. */
const LONG_HEARTBEAT_TIMEOUT_MS = 60_000;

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
};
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

/**
 * Without `cuts`, a round that would cut links freezes a rank instead.
 * @type {(seed: number, options: { cuts: boolean }) => Plan}
 */
export function planRound(seed, { cuts }) {
  const random = seeded(seed);
  const size = 2 + random.below(7);
  const subgroup = () => random.shuffled(range(size)).slice(0, 2 + random.below(size - 1));
  const groups = [range(size), ...range(random.below(3)).map(subgroup)];
  const steps = range(5 + random.below(25)).map(() =>
    planStep(random, groups, random.below(groups.length)),
  );

  let kind = random.weighted(FAULTS);
  /** @type {Plan["layout"]} */
  let layout = random.pick(["shared memory", "shared memory", "tcp", "two hosts"]);
  if (kind === "cut" || kind === "partition") {
    if (cuts) layout = "namespaces";
    else kind = "freeze";
  }
  const fault = kind === "none" ? undefined : planFault(random, kind, groups, steps);
  for (const group of groups.keys()) steps.push(...closingSteps(random, groups, group));
  const isSilent = kind === "freeze" || layout === "namespaces";
  const heartbeatTimeoutMs = isSilent ? SHORT_HEARTBEAT_TIMEOUT_MS : LONG_HEARTBEAT_TIMEOUT_MS;
  const hosts = range(size).map((rank) => rank % HOST_COUNTS[layout]);
  const exitingRanks = range(size).filter(() => random.chance(0.05));
  return { seed, size, layout, hosts, heartbeatTimeoutMs, groups, steps, fault, exitingRanks };
}

/** @type {(plan: Plan) => string} */
export function describeRound({ size, layout, steps, fault }) {
  const setting = `${size} ranks, ${layout}`;
  if (!fault) return `${setting}, no fault`;
  const { kind, victim, at, ...details } = fault;
  return `${setting}, ${kind} of rank ${victim} ${JSON.stringify(details)} at step ${at} ${JSON.stringify(steps[at])}`;
}
