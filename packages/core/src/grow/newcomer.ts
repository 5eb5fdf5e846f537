// `initProcessGroup({ join: true })`: asks a running group to take this process, until one does.
import { setTimeout as sleep } from "node:timers/promises";
import { StoreError, type WaitOptions } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { DistError, invalidArgument } from "../errors.js";
import type { GroupState } from "../group/group-state.js";
import type { Successor } from "../group/recovery.js";
import {
  GRACE_MS,
  isTimeout,
  rendezvousError,
  settleWithin,
  warnIfSlow,
} from "../rendezvous/failure.js";
import { identify, processOf } from "../rendezvous/hello.js";
import { firstOf } from "../rendezvous/round.js";
import {
  storeFailure,
  type StoreConnection,
  type StoreEndpoint,
} from "../rendezvous/store-endpoint.js";
import type { RendezvousOptions } from "../rendezvous/types.js";
import { findScheduler, TORCHRUN } from "../rendezvous/schedulers.js";
import { integerVariable } from "../rendezvous/variables.js";
import { textOf } from "../show.js";
import { connectPlanned } from "./connect.js";
import { Elastic, findLastingStore, type JobSettings } from "./elastic.js";
import { ownProcEntry } from "./exits.js";
import { JoinQueue, type Invitation, type JoinRequest } from "./join-queue.js";
import { GrowRound, type Decision, type Plan } from "./round.js";

/** Each failed round holds the group up, so a newcomer must not try for ever. */
const MAX_ROUNDS = 5;
/** How long a newcomer that finds an ended job waits for the next one to start. */
const NEXT_JOB_MS = 5000;
const POLL_MS = 200;

const failed = (message: string, cause?: unknown) => rendezvousError({ message, ranks: [] }, cause);

/** A round that came to nothing through no fault that is known to be this process's. */
interface Setback {
  readonly reason: string;
}

class Newcomer {
  readonly #endpoint: StoreEndpoint;
  readonly #queue: JoinQueue;
  readonly #settings: JobSettings;
  readonly #deadline: Deadline;

  constructor(
    endpoint: StoreEndpoint,
    queue: JoinQueue,
    settings: JobSettings,
    deadline: Deadline,
  ) {
    this.#endpoint = endpoint;
    this.#queue = queue;
    this.#settings = settings;
    this.#deadline = deadline;
  }

  async join(
    self: Pick<JoinRequest, "backends" | "route" | "localRank" | "procEntry">,
  ): Promise<Successor> {
    for (let retries = 0; ; retries++) {
      const request = identify({ ...self, retries, round: await this.#queue.countRounds(0) });
      const result = await this.#follow(await this.#awaitInvitation(request), request);
      if (!("reason" in result)) return result;
      if (retries + 1 < MAX_ROUNDS) continue;
      throw failed(
        `the group tried ${MAX_ROUNDS} times to take this process. The last time, ${result.reason}`,
      );
    }
  }

  async #awaitInvitation(request: JoinRequest): Promise<Invitation> {
    const queue = this.#queue;
    const { name } = this.#endpoint;
    const replied = firstOf(
      this.#deadline,
      (wait) => queue.awaitReply(request, wait),
      (wait) => queue.keepListed(request, wait),
      (wait) => this.#watchForEnd(wait),
    );
    const waitingFor = () => `this process is waiting in ${name} for a group to call grow()`;
    const reply = await warnIfSlow(this.#deadline, replied, waitingFor).catch(
      async (error: unknown) => {
        // Answering its own request spares a group the wait for this process.
        await settleWithin(GRACE_MS, queue.reply(request, { refusal: "withdrawn" }));
        if (!isTimeout(error)) throw error;
        const advice =
          "Check that the job is running, was started with elastic: true, and calls grow().";
        throw failed(
          `no group in ${name} took this process within ${this.#deadline.totalMs} ms. ${advice}`,
          error,
        );
      },
    );
    if ("refusal" in reply) throw failed(reply.refusal);
    return reply.invitation;
  }

  async #watchForEnd({ signal }: WaitOptions): Promise<never> {
    const nextJob = new Deadline(NEXT_JOB_MS);
    for (let wasRunning = false; ; await sleep(POLL_MS, undefined, { signal })) {
      if (!(await this.#queue.hasJobEnded())) wasRunning = true;
      else if (wasRunning || nextJob.passed)
        throw failed(`the job in ${this.#endpoint.name} has ended.`);
    }
  }

  async #follow(invitation: Invitation, request: JoinRequest): Promise<Successor | Setback> {
    const round = new GrowRound(this.#queue, invitation.round);
    await round.accept(request);
    const plan = await round.awaitPlan(invitation.acceptMs + GRACE_MS).catch(nothingOnTimeout);
    if (!plan) return { reason: "the group fell silent after its invitation." };
    const rank = plan.roster.findIndex(({ nonce }) => nonce === request.nonce);
    if (rank < 0) return { reason: "this process answered too late." };

    let grown: Successor;
    try {
      grown = await connectPlanned(round.store, plan, rank, this.#settings);
    } catch (error) {
      if ((error as DistError).worldRanks.includes(rank)) throw error;
      return { reason: textOf(error) };
    }
    // To leave is always safe: members that have moved to the new group see a lost rank there.
    if ((await this.#awaitDecision(round, plan, grown.group)) !== "commit") {
      const message = `rank ${rank} (${processOf(request)}) left before it learned that it had joined`;
      grown.group.fail(new DistError("ERR_DIST_PEER_LOST", message, { ranks: [rank] }));
      void grown.group.abort(message);
      return { reason: "the members did not agree to take it." };
    }
    const elastic = new Elastic(this.#endpoint, this.#settings, plan.roster[rank]!);
    elastic.connectMs = plan.connectMs;
    elastic.retain(grown.group);
    return grown;
  }

  /** An outage can hold the vote up, so only the new group's failure shows that none may come. */
  async #awaitDecision(
    round: GrowRound,
    { connectMs }: Plan,
    group: GroupState,
  ): Promise<Decision | undefined> {
    const graceMs = connectMs + GRACE_MS;
    const failure = new Promise((resolve) => {
      group.onFailed = resolve;
      if (group.failure) resolve(group.failure);
    });
    try {
      return await firstOf(
        new Deadline(this.#settings.timeoutMs + graceMs),
        (wait) => round.awaitDecision(wait),
        ({ signal }) => failure.then(() => sleep(graceMs, undefined, { signal })),
      );
    } catch {
      return undefined;
    } finally {
      group.onFailed = undefined;
    }
  }
}

const nothingOnTimeout = (error: unknown) => (isTimeout(error) ? undefined : Promise.reject(error));

export async function joinRunningGroup(
  options: RendezvousOptions,
  settings: JobSettings,
): Promise<Successor> {
  const deadline = new Deadline(settings.timeoutMs);
  const endpoint = await findLastingStore(options);
  if (!endpoint) {
    throw invalidArgument(
      "Cannot join a running group: nothing says where its store is. Set MASTER_ADDR and " +
        "MASTER_PORT, or give initProcessGroup an initMethod or a store.",
    );
  }
  const localRank = integerVariable((findScheduler() ?? TORCHRUN).localRank, 0);
  const backends = settings.backends.map(({ name }) => name);
  let connection: StoreConnection | undefined;
  try {
    const opening = endpoint.open(deadline);
    connection = await warnIfSlow(
      deadline,
      opening,
      () => `this process is waiting for ${endpoint.name}`,
    );
    const newcomer = new Newcomer(endpoint, new JoinQueue(connection.store), settings, deadline);
    return await newcomer.join({
      backends,
      route: connection.route,
      localRank,
      procEntry: ownProcEntry(),
    });
  } catch (error) {
    throw error instanceof StoreError ? storeFailure(endpoint, undefined, error) : error;
  } finally {
    if (connection) await settleWithin(GRACE_MS, connection.close());
  }
}
