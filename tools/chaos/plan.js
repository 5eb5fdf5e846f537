// Turns a seed into a round: its ranks, groups, program and fault.
import { METHODS, range } from "./calls.js";
import { seeded } from "rankwise-test-utils/random";

/** Where a round has silence to detect. Elsewhere it is so long that relying on it shows as lateness. */
const SHORT_HEARTBEAT_TIMEOUT_MS = 1_500;
const LONG_HEARTBEAT_TIMEOUT_MS = 60_000;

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
const HOST_COUNTS = { "shared memory": 1, tcp: 1, "two hosts": 2 };
const MAX_COUNTS = { 8: 10, 2_000: 6, 40_000: 3, 400_000: 1 };

function planStep(random, groups, group) {
  const size = groups[group].length;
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

/** Between them these use every link and wait for every rank, so no fault can go unnoticed. */
const closingSteps = (random, groups, group) =>
  ["allToAllSingle", "barrier"].map((method) => ({
    ...planStep(random, groups, group),
    method,
    mode: "awaited",
    count: 1,
  }));

/** What the victim changes in its call. */
function planTwist(random, { method, count, dtype, op }) {
  const twists = [
    { label: "odd one out" },
    { method: method === "barrier" ? "allReduce" : "barrier" },
  ];
  if (!/barrier|Object/.test(method)) {
    twists.push({ count: count + 1 }, { count: count > 0 ? 0 : 100_000 });
    twists.push({ dtype: dtype === "int32" ? "float32" : "int32" });
  }
  if (/reduce/i.test(method)) twists.push({ op: op === "sum" ? "max" : "sum" });
  return random.pick(twists);
}

function planFault(random, kind, groups, steps) {
  const at = random.below(steps.length);
  const step = steps[at];
  const victim = random.pick(groups[step.group]);
  const other = random.pick(groups[0].filter((rank) => rank !== victim));
  const fault = { kind, at, victim, delayMs: random.pick([0, 0, 0.05, 0.5, 3]) };
  if (kind === "cut") fault.otherEnd = other;
  if (kind === "partition") {
    fault.side = groups[0].filter(
      (rank) => rank === victim || (rank !== other && random.chance(0.3)),
    );
  }
  if (kind === "kill" && groups[0].length > 2 && random.chance(0.3)) fault.diesInShrink = other;
  if (kind === "mismatch") {
    if (/send/i.test(step.method)) step.method = "allReduce";
    fault.twist = planTwist(random, step);
  }
  return fault;
}

/** Without `cuts`, a round that would cut links freezes a rank instead. */
export function planRound(seed, { cuts }) {
  const random = seeded(seed);
  const size = 2 + random.below(7);
  const subgroup = () => random.shuffled(range(size)).slice(0, 2 + random.below(size - 1));
  const groups = [range(size), ...range(random.below(3)).map(subgroup)];
  const steps = range(5 + random.below(25)).map(() =>
    planStep(random, groups, random.below(groups.length)),
  );

  let kind = random.weighted(FAULTS);
  let layout = random.pick(["shared memory", "shared memory", "tcp", "two hosts"]);
  if (kind === "cut" || kind === "partition") {
    if (cuts) layout = "namespaces";
    else kind = "freeze";
  }
  const fault = kind === "none" ? { kind } : planFault(random, kind, groups, steps);
  for (const group of groups.keys()) steps.push(...closingSteps(random, groups, group));
  const isSilent = kind === "freeze" || layout === "namespaces";
  const heartbeatTimeoutMs = isSilent ? SHORT_HEARTBEAT_TIMEOUT_MS : LONG_HEARTBEAT_TIMEOUT_MS;
  const hosts = range(size).map((rank) => rank % (HOST_COUNTS[layout] ?? size));
  // These end their processes afterwards, while the others may still be at work.
  const leavers = range(size).filter(() => random.chance(0.05));
  return { seed, size, layout, hosts, heartbeatTimeoutMs, groups, steps, fault, leavers };
}

export function describeRound({ size, layout, steps, fault: { kind, victim, at, ...details } }) {
  const setting = `${size} ranks, ${layout}`;
  if (kind === "none") return `${setting}, no fault`;
  return `${setting}, ${kind} of rank ${victim} ${JSON.stringify(details)} at step ${at} ${JSON.stringify(steps[at])}`;
}
