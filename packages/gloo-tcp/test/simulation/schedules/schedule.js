// What a seed stands for: a job, and the faults that it meets. Times are in milliseconds.
import { seeded } from "rankwise-test-utils/random";

/** An outage is survived if it ends this long before the heartbeat timeout. */
const MARGIN_MS = 2000;

const OUTAGES = { outage: 4, oneWayLoss: 2, loss: 2, dataLoss: 2, delay: 1, refusal: 1, pause: 2 };
const RESETS = { firewall: 3, oneWayFirewall: 2, reset: 3 };
const DEATHS = { kill: 3, exit: 1 };
const ANY = {
  ...OUTAGES,
  ...RESETS,
  ...DEATHS,
  crash: 1,
  nat: 1,
  natFlush: 1,
  stopAll: 1,
  join: 2,
};

/** The cost of a run grows with the square of its size. */
function pickSize(random) {
  const roll = random.below(1000);
  if (roll < 950) return random.pick([2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6]);
  if (roll < 995) return 7 + random.below(4);
  return roll < 999 ? 11 + random.below(10) : random.pick([24, 32, 48, 64]);
}

export function makeSchedule(seed, size) {
  const random = seeded(Math.imul(seed, 0x9e3779b1));
  const between = (least, most) => least + random.below(Math.floor(most - least) + 1);
  const sizeOfSeed = pickSize(random);
  size ??= sizeOfSeed;
  const hostCount = random.pick([size, size, between(2, size), between(2, Math.min(size, 4))]);
  const allHosts = Array.from({ length: hostCount }, (_, host) => host);
  const hosts = Array.from({ length: size }, (_, rank) => rank % hostCount);
  if (random.chance(0.7)) hosts.sort((a, b) => a - b);
  const heartbeatTimeoutMs = random.chance(0.01)
    ? 30_000
    : random.pick([3000, 3000, 3000, 4000, 4000, 6000]);
  const survivableMs = heartbeatTimeoutMs - MARGIN_MS;
  const timeoutMs = 10 * heartbeatTimeoutMs;
  const faults = [];
  let workers = size;

  /** `side` is cut off from `others`: from all of them, or from one. */
  function pickSides() {
    const shuffled = random.shuffled(allHosts);
    const count = random.chance(0.6) ? 1 : between(1, hostCount >> 1);
    const isLink = hostCount > 2 && random.chance(0.25);
    const [side, others] = [shuffled.slice(0, count), shuffled.slice(count)];
    return isLink ? { side: [side[0]], others: [others[0]] } : { side, others };
  }

  function add(kind, at, lasts) {
    const fault = { at, kind };
    const worker = () => ({ worker: random.below(workers) });
    const path = () => ({ ...pickSides(), lasts });
    const oneWay = () => ({ ...path(), way: random.pick(["in", "out"]) });
    const details = {
      outage: () => ({ ...path(), cutsStore: random.chance(0.3) }),
      oneWayLoss: oneWay,
      loss: () => ({ ...path(), probability: random.pick([0.02, 0.1, 0.3, 0.6]) }),
      dataLoss: () => (random.chance(0.7) ? oneWay() : path()),
      delay: () => ({ ...path(), ms: random.pick([20, 100, 300]) }),
      refusal: () => (random.chance(0.5) ? oneWay() : path()),
      firewall: path,
      oneWayFirewall: oneWay,
      // The two ends may share a host.
      reset: () => ({
        ...(random.chance(0.2) ? { side: allHosts, others: allHosts } : pickSides()),
        way: random.pick(["in", "out", undefined]),
        probability: random.pick([0.3, 1]),
      }),
      nat: () => ({ ...pickSides(), lasts: Infinity, ms: random.pick([2000, 4000]) }),
      natFlush: pickSides,
      pause: () => ({ ...worker(), lasts }),
      stopAll: () => ({ lasts: between(100, 2 * timeoutMs) }),
      kill: worker,
      exit: worker,
      crash: () => ({ side: [random.pick(allHosts)], lasts }),
      join: () => ({ worker: workers++, host: random.pick(allHosts) }),
    };
    faults.push(Object.assign(fault, details[kind]()));
  }

  const repeat = (most, step) => Array.from({ length: between(1, most) }, step);
  /** Faults that overlap, and are all over within the time that must be survived. */
  const addBrief = (kinds, start) =>
    repeat(3, () => {
      const delay = random.chance(0.5) ? 0 : random.below(survivableMs);
      const left = survivableMs - delay;
      add(random.weighted(kinds), start + delay, random.chance(0.5) ? left : between(1, left));
    });

  const start = between(100, 1100);
  let stepMs = random.pick([200, 500, 1000, 2500]);
  let computeUntil = 0;
  // Most themes mix only faults that a stronger promise is made about.
  const themes = {
    outages() {
      addBrief(OUTAGES, start);
      if (random.chance(0.2)) add("join", start - random.below(100));
    },
    stops: () => add("stopAll", start),
    idle() {
      const kind = random.weighted({ resets: 4, nat: 1, natFlush: 1 });
      if (kind === "resets") addBrief(RESETS, start);
      else add(kind, start);
      computeUntil = start + heartbeatTimeoutMs + MARGIN_MS;
    },
    resets: () => addBrief(RESETS, start),
    joins: () => repeat(3, () => add("join", between(0, 2000))),
    deaths() {
      repeat(3, () =>
        add(random.weighted(DEATHS), start + random.below(random.pick([5, 50, 2000]))),
      );
    },
    anything() {
      let at = start;
      repeat(6, () => {
        const brief = between(1, survivableMs);
        const close = between(survivableMs, heartbeatTimeoutMs + MARGIN_MS);
        const long = between(heartbeatTimeoutMs, 3 * heartbeatTimeoutMs);
        add(random.weighted(ANY), at, random.pick([brief, close, close, long, Infinity, Infinity]));
        // The next fault often comes while the job is recovering from this one.
        at +=
          random.pick([0, 0, 0, heartbeatTimeoutMs]) + random.below(random.pick([10, 200, 1500]));
      });
    },
  };
  const theme = random.weighted({
    outages: 3,
    stops: 1,
    idle: 2,
    resets: 1,
    joins: 1,
    deaths: 1,
    anything: 11,
  });
  themes[theme]();
  faults.sort((a, b) => a.at - b.at);
  const elastic = workers > size || random.chance(0.02);
  if (elastic) stepMs = Math.min(stepMs, 500);

  // The job lasts until each fault has had time to show.
  const showsAt = ({ at, kind, lasts = 0 }) =>
    kind === "join" || kind in DEATHS
      ? at + 1000
      : kind === "stopAll"
        ? at + lasts + 1000
        : at + Math.max(lasts < Infinity ? lasts : 0, heartbeatTimeoutMs + 1000);
  return {
    seed,
    theme,
    hosts,
    heartbeatTimeoutMs,
    timeoutMs,
    longestDelayMs: random.pick([0.1, 1, 4]),
    quorum: random.pick(["default", "strict"]),
    elastic,
    closesWhenLeftOut: random.chance(0.5),
    // One that no group takes polls the store until its timeout, which costs more than the rest.
    awaitsNewcomers: random.chance(0.1),
    stepMs,
    computeUntil,
    lasts: Math.max(computeUntil, ...faults.map(showsAt)),
    faults,
  };
}
