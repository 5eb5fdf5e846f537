// Runs and checks the probes: the targets that are about behaviour rather than speed.
import { spawn } from "@rankwise/launcher";
import { keysOf } from "../narrow.js";
import { KiB } from "./cases.js";
import { figure, median } from "./statistics.js";
import { statusOf } from "./status.js";

/** @import { BacklogMethod, Cost } from "./rankwise/backlog.js" */
/** @import { ProbeArgument, ProbeName, ProbeResults } from "./rankwise/probes.js" */
/** @import { TargetResult } from "./status.js" */
/** @typedef {{ bytesPerCall: number, overLinear: number }} Backlog */
/**
 * @typedef {object} Probes
 * @property {number | null} busyMs
 * @property {number} idleShare
 * @property {number} listenerShare
 * @property {ProbeResults["messages"]} messages
 * @property {number} extraMiB
 * @property {number} overLinear
 * @property {Partial<Record<BacklogMethod, Backlog>>} backlogs
 */

const BACKLOG = { few: 100_000, many: 1_000_000, rounds: 3 };
const BACKLOG_TITLES = {
  send: "pending sends",
  recv: "pending receives",
  allReduce: "queued allReduces",
};

/**
 * @template Result
 * @param {string} module
 * @param {unknown[]} args
 * @returns {Promise<[Result, Result]>}
 */
const onTwoRanks = (module, args) =>
  /** @type {Promise<[Result, Result]>} */ (
    spawn(new URL(`rankwise/${module}`, import.meta.url), { nprocs: 2, args })
  );

/** @type {(method: BacklogMethod, count: number) => Promise<[Cost, Cost]>} */
const costOf = (method, count) => onTwoRanks("backlog.js", [method, count]);

/**
 * @template {ProbeName} Name
 * @param {[name: Name, argument?: ProbeArgument]} args
 * @returns {Promise<[ProbeResults[Name], ProbeResults[Name]]>}
 */
export const probe = (...args) => onTwoRanks("probes.js", args);

/**
 * Each count has processes of its own, so that none reuses the memory that another has freed.
 * @param {BacklogMethod} method
 * @param {typeof BACKLOG} counts
 * @returns {Promise<Backlog>}
 */
export async function probeBacklog(method, { few, many, rounds }) {
  const bytes = [];
  const ratios = [];
  for (let round = 0; round < rounds; round++) {
    const [small] = await costOf(method, few);
    const [large, peer] = await costOf(method, many);
    bytes.push(Math.max(large.bytesPerCall, peer.bytesPerCall));
    ratios.push(large.msPerCall / small.msPerCall);
  }
  return { bytesPerCall: median(bytes), overLinear: median(ratios) };
}

/** @returns {Promise<Probes>} */
export async function runProbes() {
  const busy = await probe("busy");
  const [[listenerShare], ...idle] = await Promise.all([
    probe("idle", "messages"),
    probe("idle", "allReduce"),
    probe("idle", "allReduceSync"),
  ]);
  const [messages] = await probe("messages", 100_000);
  const huge = await probe("huge");
  /** @type {Probes["backlogs"]} */
  const backlogs = {};
  for (const method of keysOf(BACKLOG_TITLES))
    backlogs[method] = await probeBacklog(method, BACKLOG);
  return {
    busyMs: busy.every((ms) => ms !== null) ? Math.max(...busy) : null,
    idleShare: Math.max(...idle.map(([waiting]) => waiting)),
    listenerShare,
    messages,
    extraMiB: Math.max(...huge.map(({ extraMiB }) => extraMiB)),
    overLinear: Math.max(...huge.map(({ overLinear }) => overLinear)),
    backlogs,
  };
}

/** @type {(scope: string, target: string, measured: string, isMet: boolean) => TargetResult} */
const result = (scope, target, measured, isMet) => ({
  case: scope,
  target,
  measured,
  status: statusOf(isMet),
});

/** @type {(method: BacklogMethod, backlog: Backlog) => TargetResult[]} */
function checkBacklog(method, { bytesPerCall, overLinear }) {
  const [few, many] = [BACKLOG.few, BACKLOG.many].map((count) => count.toLocaleString("en-US"));
  const scope = `${many} ${BACKLOG_TITLES[method]} of 8 B`;
  return [
    result(scope, "under 1 KiB each", `${bytesPerCall.toFixed(0)} B`, bytesPerCall < KiB),
    result(scope, `1.5× linear from ${few}`, `${figure(overLinear)}×`, overLinear <= 1.5),
  ];
}

/** @type {(probes: Probes) => TargetResult[]} */
export function checkProbes(probes) {
  const { busyMs, idleShare, listenerShare, messages, extraMiB, overLinear, backlogs } = probes;
  const [ours, forks] = [messages.listener, messages.fork].map((rate) => figure(rate / 1000));
  const [idle, huge] = ["a rank waiting 10 s", "a 1 GiB allReduce"];
  return [
    result(
      "a 16 MiB async allReduce beside busy JavaScript",
      "needs no turn of the event loop",
      busyMs === null ? "never finished" : `in place after ${figure(busyMs)} ms`,
      busyMs !== null,
    ),
    result(idle, "under 2% of a core", `${figure(100 * idleShare)}%`, idleShare < 0.02),
    result(
      "messages() waiting 10 s",
      "under 2% of a core",
      `${figure(100 * listenerShare)}%`,
      listenerShare < 0.02,
    ),
    result(
      "small objects through messages()",
      "1× the rate of fork's channel",
      `${figure(messages.ratio)}× (${ours} and ${forks} thousand a second)`,
      messages.ratio >= 1,
    ),
    result(huge, "under 64 MiB extra a rank", `${figure(extraMiB)} MiB`, extraMiB < 64),
    result(huge, "1.3× linear from 100 MiB", `${figure(overLinear)}×`, overLinear <= 1.3),
    ...keysOf(BACKLOG_TITLES).flatMap((method) =>
      backlogs[method] ? checkBacklog(method, backlogs[method]) : [],
    ),
  ];
}
