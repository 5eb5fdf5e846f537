// Compares what a round's ranks reported with what its fault allows.
import { isDeepStrictEqual } from "node:util";
import { defined } from "../narrow.js";
import { RECEIVES_FROM_ALL } from "./calls.js";
import { checkGrowth } from "./checker-growth.js";
import { allowedSurvivors, victimsOf } from "./plan.js";

/** @import { DistErrorCode } from "@rankwise/core" */
/** @import { Plan } from "./plan.js" */
/** @import { ErrorReport } from "./messages.js" */
/** @import { CallReport, Report } from "./rank.js" */
/** @import { Outcome, RoundResult } from "./round.js" */
/** @typedef {[kind: (typeof PROBLEM_KINDS)[number], description: string]} Problem */
/** @typedef {Map<number, Report>} Reports By process. One that died has none. */
/**
 * @typedef {object} AllowedError The error that a rank may get in a group.
 * @property {boolean} isRequired
 * @property {DistErrorCode} code
 * @property {(worldRanks: readonly number[]) => boolean} mayName
 * @property {RegExp} [says]
 */

export const PROBLEM_KINDS = /** @type {const} */ ([
  "hang",
  "wrong result",
  "wrong error",
  "late",
  "crash",
  "leak",
]);

/** Allows for a busy machine, yet is far below both the calls' timeout and the long heartbeat timeout. */
const LATE_MS = 15_000;

/** @type {(ranks: readonly number[]) => number[]} */
const sorted = (ranks) => ranks.toSorted((a, b) => a - b);

/** @type {(allowed: number[]) => AllowedError["mayName"]} */
const someOf = (allowed) => (ranks) =>
  ranks.length > 0 && ranks.every((rank) => allowed.includes(rank));

/**
 * Undefined if the group must not fail.
 * @type {(plan: Plan, group: number, rank: number) => AllowedError | undefined}
 */
function allowedError({ size, fault, groups, steps }, group, rank) {
  if (!fault || fault.kind === "outage") return undefined;
  const { kind, victim, otherEnd, side } = fault;
  const members = defined(groups[group]);
  if (kind === "mismatch" || kind === "abort") {
    if (defined(steps[fault.at]).group !== group) return undefined;
    const code = kind === "abort" ? "ERR_DIST_ABORTED" : "ERR_DIST_MISMATCH";
    return { isRequired: true, code, mayName: (ranks) => ranks.includes(victim) };
  }
  const code = "ERR_DIST_PEER_LOST";
  if (kind === "reset") {
    const links = members
      .filter((member) => member !== victim && member === (otherEnd ?? member))
      .map((member) => sorted([victim, member]));
    if (!members.includes(victim)) return undefined;
    /** @type {AllowedError["mayName"]} */
    const mayName = (ranks) => links.some((link) => isDeepStrictEqual(ranks, link));
    return { isRequired: false, code, mayName, says: /broke with data in flight/ };
  }
  const says =
    kind === "kill" ? /killed/ : kind === "exit" ? /exited/ : /not answered|carried nothing/;
  if (side) {
    const beyond = members.filter((member) => side.includes(member) !== side.includes(rank));
    return beyond.length > 0
      ? { isRequired: true, code, mayName: someOf(beyond), says }
      : undefined;
  }
  if (otherEnd !== undefined) {
    const ends = sorted([victim, otherEnd]);
    if (!ends.every((end) => members.includes(end))) return undefined;
    // It takes a third rank to tell a cut link from a lost peer.
    const named = size > 2 ? ends : ends.filter((end) => end !== rank);
    return {
      isRequired: true,
      code,
      says,
      mayName: (ranks) => isDeepStrictEqual(sorted(ranks), named),
    };
  }
  const lost = group === 0 ? [victim] : victimsOf(fault);
  if (!lost.some((member) => members.includes(member))) return undefined;
  return { isRequired: members.includes(victim), code, mayName: someOf(lost), says };
}

/** @type {(allowed: AllowedError | undefined, error: ErrorReport) => boolean} */
const permits = (allowed, { code, worldRanks, message }) =>
  allowed?.code === code && allowed.mayName(worldRanks) && (allowed.says?.test(message) ?? true);

/** @type {(plan: Plan, group: number, calls: CallReport[]) => CallReport[]} */
const callsIn = ({ steps }, group, calls) =>
  calls.filter(({ index }) => defined(steps[index]).group === group);

/** @type {(plan: Plan, rank: number, calls: CallReport[]) => Generator<Problem>} */
function* checkCalls(plan, rank, calls) {
  const { fault, steps } = plan;
  for (const group of plan.groups.keys()) {
    const allowed = allowedError(plan, group, rank);
    const own = callsIn(plan, group, calls);
    for (const { index, isRight, error, ms = 0 } of own) {
      const step = defined(steps[index]);
      const name = `rank ${rank}, step ${index} ${JSON.stringify(step)}`;
      const isMismatched = fault?.kind === "mismatch" && index === fault.at;
      if (isRight === false) yield ["wrong result", name];
      if (isMismatched && !error && RECEIVES_FROM_ALL.test(step.method)) {
        yield ["wrong result", `${name} overlooked the mismatch`];
      }
      if (error && !permits(allowed, error)) {
        // An error that is no DistError has no ranks.
        const ranks = String(error.worldRanks);
        yield ["wrong error", `${name}: ${error.code} [${ranks}] ${error.message}`];
        break;
      }
      const wasFrozen = fault?.kind === "freeze" && rank === fault.victim;
      if (ms > LATE_MS && !wasFrozen) yield ["late", `${name} failed after ${Math.round(ms)} ms`];
    }
    if (allowed?.isRequired && own.length > 0 && !own.at(-1)?.error) {
      yield ["wrong result", `rank ${rank} never saw group ${group} fail`];
    }
  }
}

/**
 * A group's errors have the same cause, word for word, on all the ranks that can reach each other.
 * @type {(plan: Plan, reports: Reports) => Generator<Problem>}
 */
function* checkCauses(plan, reports) {
  const { size, fault, groups } = plan;
  const side = fault?.kind === "cut" && size === 2 ? [fault.victim] : (fault?.side ?? []);
  for (const group of groups.keys()) {
    for (const isInSide of [true, false]) {
      /** @type {Set<string | undefined>} */
      const causes = new Set();
      for (const [rank, { calls }] of reports) {
        const error = callsIn(plan, group, calls).find((call) => call.error)?.error;
        if (error && side.includes(rank) === isInSide) causes.add(error.cause);
      }
      if (causes.size > 1) yield ["wrong error", `group ${group} saw ${[...causes].join(" and ")}`];
    }
  }
}

/**
 * The sequence number of the last collective that a rank completed in the world.
 * @type {(plan: Plan, report: Report) => number}
 */
function lastCompleted(plan, { calls }) {
  const failed = callsIn(plan, 0, calls).find(({ sequence, error }) => sequence && error);
  return defined(failed?.sequence) - 1;
}

/** @type {(plan: Plan, reports: Reports) => Generator<Problem>} */
function* checkRecovery(plan, reports) {
  const recoveries = [...reports].flatMap(([rank, { attempts }]) =>
    attempts ? [{ rank, attempts }] : [],
  );
  if (recoveries.length === 0) return;
  const succeeded = recoveries.filter(({ attempts }) => !defined(attempts.at(-1)).error);
  const survivors = succeeded.map(({ rank }) => rank);
  const agreed = succeeded[0]?.attempts;
  const all = JSON.stringify(recoveries);
  const isAllowed = allowedSurvivors(plan).some((ranks) => isDeepStrictEqual(ranks, survivors));
  if (!isAllowed) yield ["wrong result", `ranks [${survivors.join()}] went on: ${all}`];
  for (const { rank, attempts } of recoveries) {
    const last = defined(attempts.at(-1));
    if (last.error) {
      if (last.error.code !== "ERR_DIST_NO_QUORUM") yield ["wrong error", last.error.message];
      continue;
    }
    const isAgreed = isDeepStrictEqual(attempts, agreed);
    if (!last.isRight || !isAgreed || !isDeepStrictEqual(last.ranks, survivors)) {
      yield ["wrong result", `rank ${rank} recovered wrongly: ${all}`];
    }
  }
  const first = agreed?.[0];
  if (first && !first.error && first.ranks.every((rank) => reports.has(rank))) {
    const least = Math.min(
      ...first.ranks.map((rank) => lastCompleted(plan, defined(reports.get(rank)))),
    );
    if (first.lastCompleted !== least) yield ["wrong result", `all completed #${least}: ${all}`];
  }
}

/**
 * The rank's exit code or signal, if its process is to end in this round.
 * @type {(plan: Plan, rank: number) => Outcome["exit"]}
 */
function expectedExit({ size, fault, newcomers, exitingRanks }, rank) {
  if (newcomers[rank - size]?.fault === "dies") return "SIGKILL";
  if (fault?.kind === "kill" && victimsOf(fault).includes(rank)) return "SIGKILL";
  if (fault?.kind === "exit" && rank === fault.victim) return 1;
  return exitingRanks.includes(rank) ? 0 : undefined;
}

/** @type {(plan: Plan, result: RoundResult) => Generator<Problem>} */
export function* findProblems(plan, { outcomes, hung, leftFiles }) {
  if (leftFiles.length > 0) yield ["leak", `shared memory is left: ${leftFiles.join()}`];
  /** @type {Reports} */
  const reports = new Map();
  for (const [rank, { exit, stderr, report }] of outcomes.entries()) {
    if (hung.includes(rank)) {
      yield ["hang", `rank ${rank} never ended: ${stderr}`];
    } else if (exit !== expectedExit(plan, rank) || (exit === 0 && !report)) {
      yield ["crash", `rank ${rank} ended with ${exit}: ${stderr}`];
    }
    if (!report) continue;
    reports.set(rank, report);
    if (report.leaked.length > 0)
      yield ["leak", `rank ${rank} still holds ${report.leaked.join()}`];
    if (report.wroteLate)
      yield ["wrong result", `rank ${rank}: a settled call wrote to its buffer`];
    yield* checkCalls(plan, rank, report.calls);
  }
  yield* checkCauses(plan, reports);
  yield* checkRecovery(plan, reports);
  if (plan.newcomers.length > 0) yield* checkGrowth(plan, reports);
}
