// The end of a round that has newcomers: they join, and the members grow until none is awaited.
import { setTimeout as sleep } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { tryEveryLink } from "./calls.js";
import { ask, describeError, tell } from "./messages.js";

/** @import { DistError, InitOptions, ProcessGroup, Recovery } from "@rankwise/core" */
/** @import { Backend } from "@rankwise/core/backend" */
/** @import { ErrorReport } from "./messages.js" */
/** @import { Newcomer } from "./plan.js" */
/**
 * @typedef {Recovery & { size: number, loss?: ErrorReport }} Change A move to a new group. It is a
 *   shrink if it follows a `loss`.
 */
/**
 * @typedef {object} Growth
 * @property {Change[]} changes
 * @property {number[]} [members] The last group's processes, by rank.
 * @property {boolean} [isRight] For a call in that group.
 * @property {ErrorReport} [error] Why this process is not in it.
 */

/** By then a newcomer's request is usually in the store. */
const WAITING_MS = 30;
const GROW = { timeoutMs: 40 };

/** @type {(group: ProcessGroup) => Change} */
const changeTo = ({ size, recovery }) => ({ size, .../** @type {Recovery} */ (recovery) });

/**
 * Grows until no newcomer is awaited, and closes the last group.
 * @type {(group: ProcessGroup, id: number, changes?: Change[]) => Promise<Growth>}
 */
export async function admitNewcomers(group, id, changes = []) {
  for (;;) {
    let next;
    try {
      const isAwaited = group.rank === 0 && (await ask("is anyone awaited"));
      if (!(await group.broadcastObject(isAwaited, 0))) {
        const members = await group.allGatherObject(id);
        const isRight = await tryEveryLink(group);
        await group.close();
        return { changes, members, isRight };
      }
      next = await group.grow(GROW);
      if (next) changes.push(changeTo(next));
    } catch (error) {
      next = await group.shrink();
      changes.push({ ...changeTo(next), loss: describeError(/** @type {DistError} */ (error)) });
    }
    if (!next) continue;
    await group.close();
    group = next;
  }
}

/**
 * Calls `onStage` before and after each exchange that the backend makes as it connects.
 * @type {(backend: Backend, onStage: (stage: string) => Promise<void>) => Backend}
 */
const observed = (backend, onStage) => ({
  ...backend,
  connect: (context) =>
    backend.connect({
      ...context,
      async exchange(key, value) {
        await onStage(`before ${key}`);
        const values = await context.exchange(key, value);
        await onStage(`after ${key}`);
        return values;
      },
    }),
});

/** @type {(options: InitOptions & { backend: Backend }, newcomer: Newcomer, id: number) => Promise<Growth>} */
export async function joinGroup(options, { fault, stage }, id) {
  /** @type {Promise<unknown> | undefined} */
  let injected;
  /** @type {(reached: string) => Promise<void>} */
  async function onStage(reached) {
    if (reached !== stage) return;
    if (fault === "dies") process.kill(process.pid, "SIGKILL");
    await (injected ??= ask("stall"));
  }

  await ask("ready");
  const backend = observed(options.backend, onStage);
  const [joined] = await Promise.allSettled([
    initProcessGroup({ ...options, backend, join: true }),
    sleep(WAITING_MS).then(() => onStage("waiting")),
  ]);
  if (joined.status === "rejected") return { changes: [], error: describeError(joined.reason) };
  await tell("joined");
  return admitNewcomers(joined.value, id, [changeTo(joined.value)]);
}
