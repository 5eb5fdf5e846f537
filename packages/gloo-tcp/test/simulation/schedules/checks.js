// The promises of docs/failures.md. Each check reads a job that has run, and yields what breaks it.

const names = (workers) => workers.map(({ name }) => name).join(" ");
const membershipsOf = (job) => job.workers.flatMap(({ memberships }) => memberships);
const at = (time) => `at ${time.toFixed(1)} ms`;

/** Faults between the first rank's last step and the end are no concern of the job's. */
const failuresOf = (job) =>
  membershipsOf(job).filter(({ failure }) => failure?.time < job.finishedAt);

const faultsBy = (job, time) => job.schedule.faults.filter(({ at }) => job.startedAt + at <= time);

function cuts({ kind, side, others }, one, other) {
  if (kind === "crash") return side.includes(one.host) !== side.includes(other.host);
  const joins = (a, b) => side?.includes(a.host) && others.includes(b.host);
  return joins(one, other) || joins(other, one);
}

const wasPaused = (job, worker, time) =>
  faultsBy(job, time).some(
    (fault) => fault.kind === "pause" && job.workers[fault.worker] === worker,
  );

/** Whether anything had been wrong between the two by then. */
const wasCut = (job, one, other, time) =>
  faultsBy(job, time).some((fault) => cuts(fault, one, other));

/** A rank that was left out may close its group before it exits. */
const hadLeft = (worker, time) =>
  worker.endedAt <= time || worker.memberships.at(-1)?.leftOutAt <= time;

/**
 * The default quorum's limit: a member of one group has died or left, and the other group counts it
 * as dead without having heard that it had agreed to go on.
 */
const isPastDefaultLimit = (one, other) =>
  one.members.some((member) => !other.members.includes(member) && hadLeft(member, other.time));

export const CHECKS = {
  /** The groups that do any work descend from each other, and a failed group shrinks to one group. */
  *noTwoGroupsGoOn(job) {
    const all = membershipsOf(job);
    const parents = new Map(all.map(({ id }) => [id, new Set()]));
    for (const { id, parent } of all) if (parent) parents.get(id).add(parent.id);
    const descends = (id, from) =>
      id === from || [...parents.get(id)].some((each) => descends(each, from));

    const shrunk = all.filter(({ how }) => how === "shrink");
    const twins = shrunk.flatMap((one) =>
      shrunk
        .filter((other) => one.parent.id === other.parent.id && one.id !== other.id)
        .map((other) => [one, other]),
    );
    const working = [
      ...new Map(all.filter(({ steps }) => steps > 0).map((each) => [each.id, each])).values(),
    ];
    const forks = working.flatMap((one) =>
      working
        .filter((other) => !descends(one.id, other.id) && !descends(other.id, one.id))
        .map((other) => [one, other]),
    );
    const isExcused = ([one, other]) =>
      isPastDefaultLimit(one, other) || isPastDefaultLimit(other, one);
    if (job.schedule.quorum === "default" && twins.length > 0 && twins.every(isExcused)) return;
    for (const [one, other] of [...twins, ...forks])
      yield `${names(one.members)} went on, and so did ${names(other.members)}`;
  },

  /** Those who shrink a group together had one error, and are told the same of the old group. */
  *survivorsGiveOneCause(job) {
    const firsts = new Map();
    for (const { id, how, parent, recovery, worker } of membershipsOf(job)) {
      if (how !== "shrink") continue;
      const { code, worldRanks, message } = parent.failure.cause;
      const story = JSON.stringify({ code, worldRanks, message, recovery });
      if (!firsts.has(id)) firsts.set(id, { worker, story });
      const first = firsts.get(id);
      if (story !== first.story)
        yield `${first.worker.name} has ${first.story}, but ${worker.name} has ${story}`;
    }
  },

  /**
   * A rank that is named alone has ended, been paused, or been out of the reach of whoever names it
   * or of a majority, whose verdict the others pass on. A link that is named has had a fault.
   */
  *noHealthyRankIsBlamed(job) {
    for (const { worker, world, members, failure } of failuresOf(job)) {
      const { time, cause } = failure;
      if (cause.code === "ERR_DIST_NO_QUORUM" || cause.code === "ERR_DIST_TIMEOUT") continue;
      const blamed = cause.worldRanks.map((rank) => world[rank]);
      const isUnwell = (each) => hadLeft(each, time) || wasPaused(job, each, time);
      const isUnreachable = (each) => {
        const cutFrom = members.filter((other) => wasCut(job, each, other, time));
        if (each === worker) return cutFrom.length > 0;
        return cutFrom.includes(worker) || 2 * cutFrom.length > members.length;
      };
      const isFair = /the link between/.test(cause.message)
        ? wasCut(job, blamed[0], blamed[1], time) || blamed.some(isUnwell)
        : blamed.every((each) => isUnwell(each) || isUnreachable(each));
      if (!isFair || blamed.length === 0)
        yield `${at(time)} ${worker.name} blames ${names(blamed)}: ${cause.message}`;
    }
  },

  *noLiveRankIsCalledDead(job) {
    for (const worker of job.workers) {
      for (const { time, other } of worker.calledDeadAlive)
        yield `${at(time)} ${worker.name} takes ${other.name} for dead`;
    }
    for (const { worker, world, failure } of failuresOf(job)) {
      const { worldRanks, message } = failure.cause;
      if (/was killed/.test(message) && world[worldRanks[0]].endedAt > failure.time)
        yield `${at(failure.time)} ${worker.name} says: ${message}`;
    }
  },

  /** Of any kind and overlap, if all end 2 s or more before the heartbeat timeout. */
  briefOutagesAreSurvived: (job) => survives(job, "outages"),

  /** For however long, and beyond `timeoutMs` too. */
  stoppingTheJobIsSurvived: (job) => survives(job, "stops"),

  /** Connections that are reset, or that a NAT forgets, and are made again before the next call. */
  brokenIdleConnectionsAreSurvived: (job) => survives(job, "idle"),

  /** With data in flight the group may fail, but `shrink()` keeps both ends. */
  *resetsLoseNoRank(job) {
    if (job.schedule.theme === "resets") yield* finish(job, job.workers);
  },

  *newcomersAreAdmitted(job) {
    yield* survives(job, "joins");
  },

  /**
   * The first ranks that no fault has touched go on to the end, if they are most of all the workers.
   * Where ranks only die, the default quorum needs no more than one of them. A fault that cuts only
   * some of a host's links touches both ends of each, since either may be the one that is left out.
   */
  *aConnectedMajorityGoesOn(job) {
    const { faults, theme, quorum, hosts } = job.schedule;
    const cutsSomeLinks = ({ kind, side, others }) =>
      kind === "refusal" ||
      kind === "loss" ||
      hosts.some((host) => !side.includes(host) && !others.includes(host));
    const touches = (fault, worker) =>
      job.workers[fault.worker] === worker ||
      fault.side?.includes(worker.host) ||
      (fault.others?.includes(worker.host) && cutsSomeLinks(fault));
    const untouched = job.workers.filter(
      (worker) => !worker.isNewcomer && !faults.some((fault) => touches(fault, worker)),
    );
    if (2 * untouched.length > job.workers.length || (theme === "deaths" && quorum === "default"))
      yield* finish(job, untouched);
  },

  /** Every process that can run comes to an end. No call waits out its timeout, as no rank is late. */
  *nothingHangs(job) {
    for (const worker of job.workers) {
      const { method, ms, time } = worker.longestCall;
      if (job.awaits(worker)) yield `${worker.name} never ends`;
      if (ms > 0.99 * job.schedule.timeoutMs)
        yield `${at(time)} ${worker.name} has waited ${ms.toFixed()} ms in ${method}`;
    }
    for (const { worker, failure } of failuresOf(job)) {
      if (failure.cause.code === "ERR_DIST_TIMEOUT")
        yield `${at(failure.time)} ${worker.name} times out: ${failure.cause.message}`;
    }
  },

  /** Each sum is that of the group's members at that step. */
  *noDataIsWrong(job) {
    for (const { worker, wrongData } of membershipsOf(job))
      if (wrongData) yield `on ${worker.name}, ${wrongData}`;
  },

  /** A program meets no error but those that the manual tells it to handle. */
  *nothingCrashes(job) {
    for (const error of job.uncaught) yield `uncaught: ${error.stack}`;
    for (const { name, outcome } of job.workers)
      if (outcome instanceof Error) yield `${name} ends with ${outcome.stack}`;
    for (const { worker, failure } of failuresOf(job)) {
      const { code, message } = failure.cause;
      if (code !== "ERR_DIST_PEER_LOST" && code !== "ERR_DIST_NO_QUORUM")
        yield `${at(failure.time)} ${worker.name} gets ${code}: ${message}`;
    }
  },
};

/** A fault may still hit the last step on some members, after others have finished it and gone. */
function* finish(job, workers) {
  const lastGroupOf = ({ memberships }) => memberships.at(-1)?.id;
  const finishers = job.workers.filter(({ outcome }) => outcome === "finished");
  for (const worker of workers) {
    const isInLastStep = ({ id }) => finishers.some((each) => lastGroupOf(each) === id);
    if (!worker.memberships.some(isInLastStep))
      yield `${worker.name} does not finish, but is ${worker.outcome ?? "stuck"}`;
  }
}

function* survives(job, theme) {
  if (job.schedule.theme !== theme) return;
  for (const { worker, failure } of membershipsOf(job))
    if (failure) yield `${at(failure.time)} ${worker.name} fails: ${failure.cause.message}`;
  for (const { name, closeError } of job.workers)
    if (closeError) yield `${name} fails to close: ${closeError.message}`;
  // A newcomer that an outage keeps from its rounds gives up.
  const isDue = ({ memberships }) => memberships.length > 0 || theme === "joins";
  yield* finish(job, job.workers.filter(isDue));
}
