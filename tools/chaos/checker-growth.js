// Compares what the members and the newcomers report of growing with what their faults allow.
import { isDeepStrictEqual } from "node:util";
import { defined } from "../narrow.js";
import { range } from "./calls.js";
import { allowedSurvivors } from "./plan.js";

/** @import { Problem, Reports } from "./checker.js" */
/** @import { Change } from "./growth.js" */
/** @import { Plan } from "./plan.js" */

/**
 * What all the members of the new group must say alike.
 * @type {(change: Change) => unknown}
 */
const shared = ({ loss, ...recovery }) => ({ ...recovery, cause: loss?.cause });

/**
 * Only a newcomer that the members have agreed to take can fail their group, and only once.
 * @type {(plan: Plan, size: number, changes: Change[]) => Generator<Problem>}
 */
function* checkChanges({ newcomers }, size, changes) {
  const { fault, stage = "" } = defined(newcomers[0]);
  let mayBeLost = fault !== undefined && !stage.endsWith("cards");
  /** @type {readonly number[]} */
  let newest = [];
  for (const change of changes) {
    const { loss, lostRanks, joinedRanks } = change;
    if (loss) {
      const isNewcomer = lostRanks.length === 1 && newest.includes(defined(lostRanks[0]));
      const isNamed = isDeepStrictEqual(loss.worldRanks, lostRanks);
      if (!mayBeLost || !isNewcomer || !isNamed || loss.code !== "ERR_DIST_PEER_LOST")
        yield ["wrong error", `the group lost [${lostRanks.join()}] as it grew: ${loss.message}`];
      mayBeLost = false;
    }
    const isLast = isDeepStrictEqual(joinedRanks, range(change.size).slice(size));
    if (!isLast || change.size !== size + joinedRanks.length - lostRanks.length)
      yield ["wrong result", `a group of ${size} became ${JSON.stringify(change)}`];
    [size, newest] = [change.size, joinedRanks];
  }
}

/** @type {(plan: Plan, reports: Reports) => Generator<Problem>} */
export function* checkGrowth(plan, reports) {
  const growths = [...reports].flatMap(([id, { growth }]) => (growth ? [{ id, ...growth }] : []));
  const all = JSON.stringify(growths);
  for (const { id, error } of growths) {
    const { fault, stage } = plan.newcomers[id - plan.size] ?? {};
    const mayBeRefused = fault === "stalls" && stage !== "waiting";
    if (error && !(mayBeRefused && error.code === "ERR_DIST_RENDEZVOUS"))
      yield ["wrong error", `newcomer ${id} did not join: ${error.code} ${error.message}`];
  }

  const finishers = growths.filter(({ error }) => !error);
  const ids = finishers.map(({ id }) => id);
  const survivors = ids.filter((id) => id < plan.size);
  if (!allowedSurvivors(plan).some((ranks) => isDeepStrictEqual(ranks, survivors))) {
    yield ["wrong result", `ranks [${survivors.join()}] ended in a grown group: ${all}`];
    return;
  }
  const oldest = defined(finishers[0]);
  const { members = [] } = oldest;
  // The survivors keep their order, and the newcomers follow in any.
  const newcomers = members.slice(survivors.length).toSorted((a, b) => a - b);
  if (!isDeepStrictEqual([...members.slice(0, survivors.length), ...newcomers], ids))
    yield ["wrong result", `the last group is not processes [${ids.join()}]: ${all}`];
  for (const { id, changes, isRight, ...own } of finishers) {
    const witnessed = id < plan.size ? oldest.changes : oldest.changes.slice(-changes.length);
    const isAgreed = isDeepStrictEqual(changes.map(shared), witnessed.map(shared));
    if (!isRight || !isAgreed || !isDeepStrictEqual(own.members, members))
      yield ["wrong result", `process ${id} grew wrongly: ${all}`];
  }
  yield* checkChanges(plan, survivors.length, oldest.changes);
}
