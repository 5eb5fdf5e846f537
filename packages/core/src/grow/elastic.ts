// What a process keeps, from group to group, so that newcomers can join its job.
import { Deadline, runningTime } from "@rankwise/store/runtime";
import type { Backend } from "../backend/backend.js";
import { invalidArgument } from "../errors.js";
import { connectWorld } from "../group/connect.js";
import type { GroupState } from "../group/group-state.js";
import { ownAddress } from "../rendezvous/addresses.js";
import { GRACE_MS, settleWithin } from "../rendezvous/failure.js";
import { readLocation } from "../rendezvous/settings.js";
import { findEndpoint, type StoreEndpoint } from "../rendezvous/store-endpoint.js";
import type { Rendezvous, RendezvousOptions } from "../rendezvous/types.js";
import { JoinQueue, type Participant } from "./join-queue.js";
import { QueueWatcher } from "./queue-watcher.js";

export interface JobSettings {
  readonly backends: readonly Backend[];
  readonly timeoutMs: number;
  /** The address that the user chose, if any. */
  readonly localAddress: string | undefined;
}

export const jobSettings = async (
  backends: readonly Backend[],
  timeoutMs: number,
): Promise<JobSettings> => ({ backends, timeoutMs, localAddress: await ownAddress() });

const MIN_CONNECT_MS = 3000;
/** A grown group may take this many times as long to connect as the job's first group did. */
const CONNECT_SLACK = 5;

/** The store through which newcomers find the group. A process that runs by itself has none. */
export async function findLastingStore(options: RendezvousOptions) {
  const location = readLocation(options);
  if (!location) return undefined;
  // With a size of one, a store's file is removed by whoever closes it last.
  const endpoint = await findEndpoint({ location, rank: 0, size: 1 });
  if (!endpoint.hostedByRankZero) return endpoint;
  throw invalidArgument(
    `An elastic group needs a store that outlives any rank, but rank 0 hosts ${endpoint.name}. ` +
      `Start the job with "rankwise run", or give a "redis://" or "file://" initMethod, or a store.`,
  );
}

export class Elastic {
  readonly settings: JobSettings;
  readonly self: Participant;
  /** How long newcomers may hold the group up while they connect. */
  connectMs = MIN_CONNECT_MS;
  /** Only a group's rank 0 watches, so that the store's load does not grow with the job. */
  watcher: QueueWatcher | undefined;
  readonly #endpoint: StoreEndpoint;
  /** Each resolves once a connection to the store has closed. */
  readonly #closings = new Set<Promise<unknown>>();
  #openGroups = 0;
  #newest: GroupState | undefined;

  constructor(endpoint: StoreEndpoint, settings: JobSettings, self: Participant) {
    this.#endpoint = endpoint;
    this.settings = settings;
    this.self = self;
  }

  /** Connects the job's first group. */
  async start(rendezvous: Rendezvous): Promise<GroupState> {
    if (rendezvous.rank === 0) {
      await settleWithin(
        GRACE_MS,
        this.withQueue(GRACE_MS, (queue) => queue.forgetEarlierJobs()),
      );
    }
    const startedAt = runningTime();
    const group = await connectWorld(rendezvous, this.settings.backends, this.settings.timeoutMs);
    this.connectMs = Math.max(
      MIN_CONNECT_MS,
      Math.ceil(CONNECT_SLACK * (runningTime() - startedAt)),
    );
    this.retain(group);
    return group;
  }

  /** Makes `group` elastic. */
  retain(group: GroupState): void {
    group.elastic = this;
    this.#openGroups++;
    this.#newest = group;
    if (group.rank === 0) this.watcher ??= new QueueWatcher(this.#endpoint);
  }

  /** On rank 0, after it has answered the queue. */
  onRequestsTaken(): void {
    this.watcher!.hasRequests = false;
    // Keys that are missed now go after the next round.
    void this.withQueue(GRACE_MS, (queue) => queue.deleteOldRounds());
  }

  /** A group has ended. With the last, this process has left the job. Never rejects. */
  async release(): Promise<void> {
    if (--this.#openGroups > 0) return;
    const { id, ranks, world } = this.#newest!;
    const groupId = `${world.members.at(-1)!.nonce}/${id}`;
    void this.withQueue(GRACE_MS, (queue) => queue.noteLeaving(groupId, ranks.length));
    await settleWithin(GRACE_MS, Promise.all([...this.#closings, this.watcher?.stop()]));
  }

  /** Connects anew, since a connection that sat idle between rounds may have been cut unnoticed. */
  withQueue<T>(callTimeoutMs: number, work: (queue: JoinQueue) => Promise<T>): Promise<T> {
    const opening = this.#endpoint.open(new Deadline(callTimeoutMs));
    const working = opening.then(({ store }) => work(new JoinQueue(store)));
    const closing: Promise<unknown> = working
      .finally(async () => (await opening).close())
      .catch(() => {})
      .then(() => this.#closings.delete(closing));
    this.#closings.add(closing);
    return working;
  }
}
