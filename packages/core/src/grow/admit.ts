// A round as the members run it: they connect with the newcomers in a new world beside the old one,
// and then agree on whether to move there.
import { allReduce, barrier } from "../calls/collectives.js";
import { broadcastObject, gatherObject } from "../calls/objects.js";
import type { CallOptions } from "../calls/options.js";
import { DistError } from "../errors.js";
import type { Dispatcher } from "../group/dispatcher.js";
import type { GroupState } from "../group/group-state.js";
import type { Successor } from "../group/recovery.js";
import { GRACE_MS, settleWithin } from "../rendezvous/failure.js";
import { textOf } from "../show.js";
import { decide } from "./commit.js";
import { connectPlanned } from "./connect.js";
import type { Elastic } from "./elastic.js";
import { invite, MAX_ACCEPT_MS, warnOfNewcomer } from "./invite.js";
import type { Participant } from "./join-queue.js";
import { GrowRound, type Decision, type Plan } from "./round.js";

const INVITE_MS = MAX_ACCEPT_MS + GRACE_MS;
/** How long a member that needs the store to learn the decision tries to reach it. */
const IN_DOUBT_MS = 30_000;

const inDoubt = (group: GroupState): DistError =>
  new DistError(
    "ERR_DIST_NO_QUORUM",
    `the group failed while it grew (${textOf(group.terminalError)}), and the store does not say ` +
      "whether the others went on in the old group or the new one. End this process",
    { worldRanks: [group.worldRank] },
  );

export class Admission {
  readonly #group: GroupState;
  readonly #calls: Dispatcher;
  readonly #elastic: Elastic;
  /** For the round's collectives, which wait for members that a newcomer or the store holds up. */
  readonly options: CallOptions;

  constructor(group: GroupState, calls: Dispatcher, elastic: Elastic, options: CallOptions) {
    this.#group = group;
    this.#calls = calls;
    this.#elastic = elastic;
    this.options = { ...options, timeoutMs: group.timeoutMs + INVITE_MS + 2 * elastic.connectMs };
  }

  /** Gives the grown group on every member, or on none. */
  async run(lastCompleted: number): Promise<Successor | undefined> {
    const plan = await this.#plan(lastCompleted);
    if (!plan?.joinedRanks.length) return undefined;
    const group = this.#group;
    const grown = await this.#connect(plan);
    const isReady = grown !== undefined && !grown.group.failure && !group.terminalError;
    const decision = await this.#decide(plan, isReady);
    if (decision === "commit") {
      // A loss from now on is the new group's to report.
      group.expectLosses();
      this.#elastic.retain(grown!.group);
      return grown;
    }
    void grown?.group.abort("the members did not all connect to it");
    if (decision === "abort") return undefined;
    const error = inDoubt(group);
    void group.abort(error);
    throw error;
  }

  /** Gives nothing if rank 0 cannot use the store. */
  async #plan(lastCompleted: number): Promise<Plan | undefined> {
    const { self, connectMs } = this.#elastic;
    const members = await this.#calls.start<Participant[] | null>(
      gatherObject,
      this.options,
      self,
      0,
    );
    let plan: Plan | undefined;
    if (members) {
      const terms = { lastCompleted, connectMs };
      const inviting = this.#elastic.withQueue(GRACE_MS, (queue) => invite(queue, members, terms));
      plan = await settleWithin(INVITE_MS, inviting);
      this.#elastic.onRequestsTaken();
    }
    return this.#calls.start(broadcastObject, this.options, plan, 0);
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

  #decide({ round }: Plan, isReady: boolean): Promise<Decision | undefined> {
    const propose = (proposal: Decision, timeoutMs: number) =>
      settleWithin(
        timeoutMs,
        this.#elastic.withQueue(timeoutMs, (queue) => new GrowRound(queue, round).decide(proposal)),
      );
    return decide(isReady, {
      vote: async (ready) => {
        const votes = Int32Array.of(Number(ready));
        await this.#calls.start(allReduce, { ...this.options, op: "min" }, votes);
        return votes[0] === 1;
      },
      barrier: () => this.#calls.start(barrier, this.options),
      propose: (proposal) => propose(proposal, Math.min(IN_DOUBT_MS, this.#group.timeoutMs)),
      announce: (decision) => propose(decision, GRACE_MS),
    });
  }
}
