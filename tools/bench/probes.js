// Runs and judges the probes: the targets that are about behaviour rather than speed.
import { spawn } from "@rankwise/launcher";
import { KiB } from "./cases.js";
import { figure, median } from "./statistics.js";

/** @import { Verdict } from "./verdicts.js" */
/** @typedef {{ bytesPerCall: number, overLinear: number }} Backlog */
/**
 * @typedef {object} Probes
 * @property {number | null} busyMs
 * @property {number} idleShare
 * @property {number} extraMiB
 * @property {number} overLinear
 * @property {Record<string, Backlog>} backlogs By method.
 */

const BACKLOG = { few: 100_000, many: 1_000_000, rounds: 3 };
const BACKLOG_TITLES = {
  send: "pending sends",
  recv: "pending receives",
  allReduce: "queued allReduces",
};

/** @type {(module: string, ...args: unknown[]) => Promise<any[]>} */
const onTwoRanks = (module, ...args) =>
  spawn(new URL(`rankwise/${module}`, import.meta.url), { nprocs: 2, args });

/**
 * Each count has processes of its own, so that none reuses the memory that another has freed.
 * @param {string} method
 * @param {typeof BACKLOG} counts
 * @returns {Promise<Backlog>}
 */
export async function probeBacklog(method, { few, many, rounds }) {
  const [bytes, ratios] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const [small] = await onTwoRanks("backlog.js", method, few);
    const [large, peer] = await onTwoRanks("backlog.js", method, many);
    bytes.push(Math.max(large.bytesPerCall, peer.bytesPerCall));
    ratios.push(large.msPerCall / small.msPerCall);
  }
  return { bytesPerCall: median(bytes), overLinear: median(ratios) };
}

/** @returns {Promise<Probes>} */
export async function runProbes() {
  const probe = (...args) => onTwoRanks("probes.js", ...args);
  const busy = await probe("busy");
  const idle = await Promise.all([probe("idle", "allReduce"), probe("idle", "allReduceSync")]);
  const huge = await probe("huge");
  const backlogs = {};
  for (const method in BACKLOG_TITLES) backlogs[method] = await probeBacklog(method, BACKLOG);
  return {
    busyMs: busy.includes(null) ? null : Math.max(...busy),
    idleShare: Math.max(...idle.map(([waiting]) => waiting)),
    extraMiB: Math.max(...huge.map(({ extraMiB }) => extraMiB)),
    overLinear: Math.max(...huge.map(({ overLinear }) => overLinear)),
    backlogs,
  };
}

/** @type {(scope: string, target: string, measured: string, isMet: boolean) => Verdict} */
const verdict = (scope, target, measured, isMet) => ({
  case: scope,
  target,
  measured,
  verdict: isMet ? "met" : "MISSED",
});

/** @type {(entry: [method: string, backlog: Backlog]) => Verdict[]} */
function judgeBacklog([method, { bytesPerCall, overLinear }]) {
  const [few, many] = [BACKLOG.few, BACKLOG.many].map((count) => count.toLocaleString("en-US"));
  const scope = `${many} ${BACKLOG_TITLES[method]} of 8 B`;
  return [
    verdict(scope, "under 1 KiB each", `${bytesPerCall.toFixed(0)} B`, bytesPerCall < KiB),
    verdict(scope, `1.5× linear from ${few}`, `${figure(overLinear)}×`, overLinear <= 1.5),
  ];
}

/** @type {(probes: Probes) => Verdict[]} */
export function judgeProbes({ busyMs, idleShare, extraMiB, overLinear, backlogs }) {
  const [idle, huge] = ["a rank waiting 10 s", "a 1 GiB allReduce"];
  return [
    verdict(
      "a 16 MiB async allReduce beside busy JavaScript",
      "needs no turn of the event loop",
      busyMs === null ? "never finished" : `in place after ${figure(busyMs)} ms`,
      busyMs !== null,
    ),
    verdict(idle, "under 2% of a core", `${figure(100 * idleShare)}%`, idleShare < 0.02),
    verdict(huge, "under 64 MiB extra a rank", `${figure(extraMiB)} MiB`, extraMiB < 64),
    verdict(huge, "1.3× linear from 100 MiB", `${figure(overLinear)}×`, overLinear <= 1.3),
    ...Object.entries(backlogs).flatMap(judgeBacklog),
  ];
}
