// `grow()`: the members' side. They learn whether newcomers wait, connect with them in a new world
// beside the old one, and then agree on whether to move there.
import { setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "@rankwise/store/runtime";
import { allReduce, barrier } from "../calls/collectives.js";
import { broadcastObject, gatherObject } from "../calls/objects.js";
import { applyOptions, type CallOptions, type Settings } from "../calls/options.js";
import { DistError, invalidArgument } from "../errors.js";
import type { Dispatcher } from "../group/dispatcher.js";
import type { GroupState } from "../group/group-state.js";
import type { Successor } from "../group/recovery.js";
import { GRACE_MS, settleWithin } from "../rendezvous/failure.js";
import { show, textOf } from "../show.js";
import { decide } from "./commit.js";
import { connectPlanned } from "./connect.js";
import type { Elastic } from "./elastic.js";
import { invite, MAX_ACCEPT_MS, warnOfNewcomer } from "./invite.js";
import type { Participant } from "./join-queue.js";
import type { QueueWatcher } from "./queue-watcher.js";
import { GrowRound, type Decision, type Plan } from "./round.js";

export interface GrowOptions extends Omit<CallOptions, "label"> {
  /** How long to wait for a newcomer. 0 unless given. */
  timeoutMs?: number | undefined;
}

/** What each member brings to the first collective, where the highest wins. */
const KEEP_WAITING = 0;
const TIME_IS_UP = 1;
const HAS_REQUESTS = 2;

const PAUSE_MS = 20;
const INVITE_MS = MAX_ACCEPT_MS + GRACE_MS;

function checkGrow(group: GroupState, options: GrowOptions): void {
  const { warnings } = group.world;
  const settings: Settings = { method: "grow", blocking: false, warnings, label: "", timeoutMs: 0 };
  const { timeoutMs = 0 } = options ?? {};
  if (typeof timeoutMs !== "number" || !(timeoutMs >= 0)) {
    throw invalidArgument(`timeoutMs must be a number of at least 0, but is ${show(timeoutMs)}`);
  }
  applyOptions(
    settings,
    options?.timeoutMs === 0 ? { ...options, timeoutMs: undefined } : options,
    [],
  );
  if (settings.label !== "") warnings.ignored("grow", "label");
  if (group.terminalError) throw group.terminalError;
  if (group.isWholeJob) return;
  const message =
    "a sub-group cannot grow. Grow the whole job's group, and make new sub-groups of that";
  throw new DistError("ERR_DIST_UNSUPPORTED", message);
}

const inDoubt = (group: GroupState, cause: unknown): DistError =>
  new DistError(
    "ERR_DIST_NO_QUORUM",
    `the group failed while it grew (${textOf(cause)}), and the store does not say whether the others ` +
      "went on in the old group or the new one. End this process",
    { worldRanks: [group.worldRank] },
  );

/** One call of `grow()` on an elastic group. */
class Growth {
  readonly #group: GroupState;
  readonly #calls: Dispatcher;
  readonly #elastic: Elastic;
  readonly #options: CallOptions;
  readonly #lastCompleted: number;

  constructor(group: GroupState, calls: Dispatcher, elastic: Elastic, signal?: AbortSignal) {
    this.#group = group;
    this.#calls = calls;
    this.#elastic = elastic;
    // Members wait in these collectives for those whom a newcomer or the store holds up.
    const timeoutMs = group.timeoutMs + INVITE_MS + 2 * elastic.connectMs;
    this.#options = { label: "grow", timeoutMs, signal };
    this.#lastCompleted = calls.sequence;
  }

  run(waitMs: number): Promise<Successor | null> {
    if (waitMs === 0) return this.#loop(() => TIME_IS_UP);
    let time = KEEP_WAITING;
    const deadline = new Deadline(waitMs, () => (time = TIME_IS_UP));
    return this.#loop(() => time).finally(() => deadline.cancel());
  }

  async #loop(time: () => number): Promise<Successor | null> {
    const watcher = this.#group.rank === 0 ? this.#elastic.watcher : undefined;
    for (;;) {
      if (watcher?.isStale) await watcher.refresh();
      const state = await this.#highest(
        watcher?.hasRequests ? HAS_REQUESTS : time(),
        this.#group.timeoutMs,
      );
      if (state === TIME_IS_UP) return null;
      if (state === KEEP_WAITING) {
        await sleep(PAUSE_MS);
        continue;
      }
      const plan = await this.#plan();
      const grown = plan?.joinedRanks.length ? await this.#attempt(plan) : undefined;
      if (watcher) this.#tidyUp(watcher);
      if (grown) return grown;
      // Without this, newcomers that keep failing could hold the call for ever.
      if ((await this.#highest(time())) === TIME_IS_UP) return null;
    }
  }

  async #highest(value: number, timeoutMs = this.#options.timeoutMs): Promise<number> {
    const values = Int32Array.of(value);
    await this.#calls.start(allReduce, { ...this.#options, timeoutMs, op: "max" }, values);
    return values[0]!;
  }

  /** Gives nothing if rank 0 cannot use the store. */
  async #plan(): Promise<Plan | undefined> {
    const elastic = this.#elastic;
    const terms = { lastCompleted: this.#lastCompleted, connectMs: elastic.connectMs };
    const options = this.#options;
    const members = await this.#calls.start<Participant[] | null>(
      gatherObject,
      options,
      elastic.self,
      0,
    );
    const inviting =
      members && elastic.withQueue(GRACE_MS, (queue) => invite(queue, members, terms));
    const plan = inviting && (await settleWithin(INVITE_MS, inviting));
    return this.#calls.start(broadcastObject, options, plan, 0);
  }

  async #attempt(plan: Plan): Promise<Successor | undefined> {
    const group = this.#group;
    const grown = await this.#connect(plan);
    const isReady = grown !== undefined && !grown.group.failure;
    const decision = await this.#decide(plan, isReady);
    if (decision === "commit") {
      // A loss from now on is the new group's to report.
      group.expectLosses();
      this.#elastic.retain(grown!.group);
      return grown;
    }
    void grown?.group.abort("the members did not all connect to it");
    if (decision === "abort") return undefined;
    const error = inDoubt(group, group.terminalError);
    void group.abort(error);
    throw error;
  }

  async #connect(plan: Plan): Promise<Successor | undefined> {
    const group = this.#group;
    const elastic = this.#elastic;
    const cancel = new AbortController();
    // The ranks at fault are left out, since the new group numbers its ranks differently.
    group.onFailed = ({ code, message }) => cancel.abort(new DistError(code, message));
    if (group.failure) group.onFailed(group.failure);
    try {
      return await elastic.withQueue(plan.connectMs, (queue) =>
        connectPlanned(queue.keysOf(plan.round), plan, group.rank, elastic.settings, cancel),
      );
    } catch (error) {
      if (group.rank === 0 && !group.failure) warnOfNewcomer(textOf(error));
      return undefined;
    } finally {
      group.onFailed = undefined;
    }
  }

  #decide(plan: Plan, isReady: boolean): Promise<Decision | undefined> {
    const propose = (proposal: Decision) =>
      this.#elastic.withQueue(GRACE_MS, (queue) =>
        new GrowRound(queue, plan.round).decide(proposal),
      );
    return decide(
      {
        vote: async (ready) => (await this.#highest(Number(!ready))) === 0,
        barrier: () => this.#calls.start(barrier, this.#options),
        propose: (proposal) => settleWithin(GRACE_MS, propose(proposal)),
      },
      isReady,
    );
  }

  #tidyUp(watcher: QueueWatcher): void {
    watcher.hasRequests = false;
    this.#elastic.withQueue(GRACE_MS, (queue) => queue.deleteOldRounds()).catch(() => {});
  }
}

/** Nobody can wait at a group that is not elastic, so one program serves jobs of both kinds. */
export function grow(
  group: GroupState,
  calls: Dispatcher,
  options: GrowOptions,
): Promise<Successor | null> | null {
  checkGrow(group, options);
  if (!group.elastic) return null;
  const growing = new Growth(group, calls, group.elastic, options.signal).run(
    options.timeoutMs ?? 0,
  );
  group.growing = growing;
  return growing;
}
