// Holds what a round's ranks saw against what they were entitled to see.
import { isDeepStrictEqual } from "node:util";
import { ALL_HEAR, range } from "./calls.js";

export const PROBLEM_KINDS = ["hang", "wrong result", "wrong error", "late", "crash", "leak"];

/** Allows for a busy machine, yet is far below both the calls' timeout and the long heartbeat timeout. */
const LATE_MS = 15_000;

const sorted = (ranks) => ranks.toSorted((a, b) => a - b);

const isAcross = ({ side }, a, b) => side.includes(a) !== side.includes(b);

/** Whether `group` must fail or may, with which code, and whom the error may name. */
function entitlement({ fault, groups, steps }, group, rank) {
  const { kind, victim, otherEnd, diesInShrink } = fault;
  const holds = (member) => groups[group].includes(member);
  if (kind === "mismatch" || kind === "abort") {
    const must = steps[fault.at].group === group;
    const blames = (ranks) => ranks.includes(victim);
    return {
      must,
      may: must,
      code: kind === "abort" ? "ERR_DIST_ABORTED" : "ERR_DIST_MISMATCH",
      blames,
    };
  }
  const code = "ERR_DIST_PEER_LOST";
  const among = (suspects) => (ranks) =>
    ranks.length > 0 && ranks.every((member) => suspects.includes(member));
  if (kind === "partition") {
    const beyond = groups[group].filter((member) => isAcross(fault, rank, member));
    return { must: beyond.length > 0, may: beyond.length > 0, code, blames: among(beyond) };
  }
  if (kind === "cut") {
    const ends = sorted([victim, otherEnd]);
    const must = ends.every(holds);
    // It takes a third rank to tell a cut link from a lost peer.
    const named = groups[0].length > 2 ? ends : ends.filter((end) => end !== rank);
    return { must, may: must, code, blames: (ranks) => isDeepStrictEqual(sorted(ranks), named) };
  }
  const suspects = group === 0 ? [victim] : [victim, diesInShrink];
  return { must: holds(victim), may: suspects.some(holds), code, blames: among(suspects) };
}

function* judgeCalls(plan, rank, calls) {
  const { fault, steps } = plan;
  for (const group of plan.groups.keys()) {
    const { must, may, code, blames } = entitlement(plan, group, rank);
    const own = calls.filter(({ index }) => steps[index].group === group);
    for (const { index, isRight, error, ms } of own) {
      const name = `rank ${rank}, step ${index} ${JSON.stringify(steps[index])}`;
      const isMismatched = fault.twist && index === fault.at;
      if (isRight === false) yield ["wrong result", name];
      if (isMismatched && !error && ALL_HEAR.test(steps[index].method)) {
        yield ["wrong result", `${name} overlooked the mismatch`];
      }
      if (error && !(may && error.code === code && blames(error.worldRanks))) {
        yield ["wrong error", `${name}: ${error.code} [${error.worldRanks}] ${error.message}`];
        break;
      }
      const wasFrozen = fault.kind === "freeze" && rank === fault.victim;
      if (ms > LATE_MS && !wasFrozen) yield ["late", `${name} failed after ${Math.round(ms)} ms`];
    }
    if (must && own.length > 0 && !own.at(-1).error) {
      yield ["wrong result", `rank ${rank} never saw group ${group} fail`];
    }
  }
}

/** After a single fault, all tell the same story, to the letter. */
function* judgeCauses({ size, fault, groups, steps }, reports) {
  const { kind, side, diesInShrink } = fault;
  const isTwoSided = kind === "partition" || (kind === "cut" && size === 2);
  if (diesInShrink !== undefined || (isTwoSided && side?.length !== 1)) return;
  for (const group of groups.keys()) {
    const causes = new Set();
    for (const [rank, { calls }] of reports) {
      const error = calls.find((call) => call.error && steps[call.index].group === group)?.error;
      if (error && !side?.includes(rank)) causes.add(error.cause);
    }
    if (causes.size > 1) yield ["wrong error", `group ${group} saw ${[...causes].join(" and ")}`];
  }
}

/** Each list of members that the last group may have. */
function allowedSurvivors({ size, fault: { kind, victim, otherEnd, side, diesInShrink } }) {
  const without = (...ranks) => range(size).filter((rank) => !ranks.includes(rank));
  if (kind === "mismatch" || kind === "abort") return [range(size)];
  if (kind === "kill" || kind === "exit") return [without(victim, diesInShrink)];
  const majority = (...sides) => sides.find(({ length }) => 2 * length > size) ?? [];
  if (kind === "partition") return [majority(side, without(...side))];
  return (kind === "cut" ? [victim, otherEnd] : [victim]).map((out) => majority(without(out)));
}

function lastCompleted({ steps }, { calls }) {
  const collectives = calls.filter(({ index, sequence }) => sequence && steps[index].group === 0);
  return collectives.find(({ error }) => error).sequence - 1;
}

function* judgeRecovery(plan, reports) {
  const stories = [...reports].filter(([, { attempts }]) => attempts);
  if (stories.length === 0) return;
  const winners = stories.filter(([, { attempts }]) => !attempts.at(-1).error);
  const survivors = winners.map(([rank]) => rank);
  const all = JSON.stringify(stories.map(([rank, { attempts }]) => ({ rank, attempts })));
  const isAllowed = allowedSurvivors(plan).some((ranks) => isDeepStrictEqual(ranks, survivors));
  if (!isAllowed) yield ["wrong result", `ranks [${survivors.join()}] went on: ${all}`];
  for (const [rank, { attempts }] of stories) {
    const { error, ranks, isRight } = attempts.at(-1);
    if (error) {
      if (error.code !== "ERR_DIST_NO_QUORUM") yield ["wrong error", error.message];
      continue;
    }
    const isAgreed = isDeepStrictEqual(attempts, winners[0][1].attempts);
    if (!isRight || !isAgreed || !isDeepStrictEqual(ranks, survivors)) {
      yield ["wrong result", `rank ${rank} recovered wrongly: ${all}`];
    }
  }
  const first = winners[0]?.[1].attempts[0];
  if (first?.ranks.every((rank) => reports.has(rank))) {
    const least = Math.min(...first.ranks.map((rank) => lastCompleted(plan, reports.get(rank))));
    if (first.lastCompleted !== least) yield ["wrong result", `all completed #${least}: ${all}`];
  }
}

/** The rank's exit code or signal, if its process is to end in this round. */
function expectedExit({ fault: { kind, victim, diesInShrink }, leavers }, rank) {
  if (kind === "kill" && (rank === victim || rank === diesInShrink)) return "SIGKILL";
  if (kind === "exit" && rank === victim) return 1;
  return leavers.includes(rank) ? 0 : undefined;
}

/** Yields a `[kind, description]` for each problem. */
export function* judge(plan, { endings, hung, leftFiles }) {
  if (leftFiles.length > 0) yield ["leak", `shared memory is left: ${leftFiles}`];
  const reports = new Map();
  for (const [rank, { exit, stderr, report }] of endings.entries()) {
    if (hung.includes(rank)) {
      yield ["hang", `rank ${rank} never ended: ${stderr}`];
    } else if (exit !== expectedExit(plan, rank) || (exit === 0 && !report)) {
      yield ["crash", `rank ${rank} ended with ${exit}: ${stderr}`];
    }
    if (!report) continue;
    reports.set(rank, report);
    if (report.leaked.length > 0) yield ["leak", `rank ${rank} still holds ${report.leaked}`];
    if (report.wroteLate)
      yield ["wrong result", `rank ${rank}: a settled call wrote to its buffer`];
    yield* judgeCalls(plan, rank, report.calls);
  }
  yield* judgeCauses(plan, reports);
  yield* judgeRecovery(plan, reports);
}
