// One group's share of the backend: it plans each operation, hands it to the addon, and tells the
// control thread what that needs to know.
import type { DistError } from "@rankwise/core";
import type {
  Communicator,
  Operation,
  Pending,
  SignalWatch,
  SubgroupContext,
  SurvivorChannel,
  SurvivorListener,
} from "@rankwise/core/backend";
import { announce } from "./announce.js";
import type { Control } from "./control/client.js";
import { Ledger } from "./control/ledger.js";
import type { Announcement, GroupEvent, GroupRequest, Predecessor } from "./control/messages.js";
import { toError, toFailure } from "./errors.js";
import type { Failure } from "./errors.js";
import { Jobs } from "./jobs.js";
import { COLLECTIVE_LANE, LOCAL_LANE } from "./lanes.js";
import { CLOSING_JOB, native } from "./native.js";
import { planCollective } from "./plan/collectives.js";
import type { Seat } from "./plan/collectives.js";
import { planObjects } from "./plan/objects.js";
import { Program } from "./plan/program.js";
import type { JobHeader } from "./plan/program.js";
import { SelfMail } from "./plan/self.js";
import { planTransfers } from "./plan/transfers.js";

/** What all groups of one world share on this rank. */
export interface World {
  readonly control: Control;
  readonly signals: SignalWatch;
  readonly device: number;
  readonly checkCalls: boolean;
  readonly details: Readonly<Record<string, string>>;
}

const needsApproval = (announcement: Announcement): boolean =>
  announcement.kind === "collective" || announcement.transfers.some(({ awaited }) => awaited);

export class NcclCommunicator implements Communicator {
  readonly details: Readonly<Record<string, string>>;
  readonly #world: World;
  readonly #context: SubgroupContext;
  readonly #seat: Seat;
  readonly #jobs: Jobs;
  readonly #ledger: Ledger;
  readonly #selfMail: SelfMail;
  readonly #requestedLanes = new Set([LOCAL_LANE]);
  /** By job, the calls that wait for objects. */
  readonly #receivers = new Map<number, Operation & { kind: "objects" }>();
  #lastJob = CLOSING_JOB;
  #skipReason = "";
  #failure: DistError | undefined;
  #survivors: SurvivorListener | undefined;
  #closing: Pending | undefined;

  constructor(world: World, context: SubgroupContext, predecessor?: Predecessor) {
    const { id, rank, worldRanks } = context;
    this.details = world.details;
    this.#world = world;
    this.#context = context;
    this.#seat = { rank, size: worldRanks.length, device: world.device };
    this.#jobs = new Jobs(world.device, {
      follow: () => world.signals.follow(id),
      fail: (failure) => this.fail(failure),
    });
    this.#ledger = Ledger.create(worldRanks.length);
    this.#selfMail = new SelfMail(worldRanks[rank]!, world.device);
    const { handle } = this.#jobs;
    const setup = { id, handle, rank, worldRanks, ledger: this.#ledger.buffer, predecessor };
    world.control.open(setup, (event) => this.#onEvent(event));
  }

  /** Makes the communicator for collectives now, and not at the first of them. */
  prepare(timeoutMs: number): Promise<void> {
    const program = new Program();
    program.addPart(COLLECTIVE_LANE);
    const job = this.#launch(program, {
      sequence: 0,
      timeoutMs,
      isCollective: true,
      notifies: true,
    });
    return this.#jobs.follow(job, (succeeded) => this.#conclude(job, succeeded)).done;
  }

  run(operation: Operation): void {
    const job = this.#submit(operation, false);
    this.#conclude(job, this.#jobs.wait(job));
  }

  start(operation: Operation): Pending {
    const job = this.#submit(operation, true);
    return this.#jobs.follow(job, (succeeded) => this.#conclude(job, succeeded), operation);
  }

  skip(sequence: number, reason: string): void {
    if (reason !== this.#skipReason) this.#request({ kind: "skipping", from: sequence, reason });
    this.#skipReason = reason;
    this.#ledger.recordCollective(sequence, "");
  }

  subgroup(context: SubgroupContext): Communicator {
    return new NcclCommunicator(this.#world, context, this.#asPredecessorOf(context));
  }

  fail(failure: DistError): void {
    if (this.#jobs.destroyed || this.#currentFailure()) return;
    this.#failure = failure;
    this.#request({ kind: "fail", failure: toFailure(failure) });
  }

  close(): Pending {
    if (this.#closing) return this.#closing;
    this.#request({ kind: "close" });
    const freed = this.#jobs.follow(CLOSING_JOB, () => {
      const failure = this.#currentFailure();
      this.#jobs.destroy();
      if (failure) throw failure;
    });
    const done = freed.done.finally(() => this.#world.control.forget(this.#context.id));
    return (this.#closing = { done, waitSync: () => freed.waitSync() });
  }

  survivors(listener: SurvivorListener): SurvivorChannel {
    this.#survivors = listener;
    this.#request({ kind: "watchSurvivors" });
    return { send: (to, bytes) => this.#request({ kind: "tellSurvivor", to, bytes }) };
  }

  /** NCCL's shrink keeps the ranks' order, and must leave some rank out. */
  #asPredecessorOf({ worldRanks }: SubgroupContext): Predecessor | undefined {
    if (!this.#currentFailure()) return undefined;
    let kept = 0;
    const lostRanks: number[] = [];
    for (const [rank, worldRank] of this.#context.worldRanks.entries()) {
      if (worldRank === worldRanks[kept]) kept++;
      else lostRanks.push(rank);
    }
    const fits = kept === worldRanks.length && lostRanks.length > 0;
    return fits ? { handle: this.#jobs.handle, lostRanks } : undefined;
  }

  #plan(operation: Operation): Program {
    if (operation.kind === "objects") return planObjects(operation);
    if (operation.kind === "collective") return planCollective(operation, this.#seat);
    return planTransfers(operation, this.#seat, this.#selfMail);
  }

  #submit(operation: Operation, inBackground: boolean): number {
    const { kind, method, sequence, timeoutMs } = operation;
    const program = this.#plan(operation);
    const isAnnounced = this.#world.checkCalls || kind === "objects";
    const announcement = isAnnounced ? announce(operation, this.#seat) : undefined;
    const header = { sequence, timeoutMs, isCollective: sequence > 0, notifies: inBackground };
    const job = this.#launch(program, header, announcement);
    if (kind === "objects") this.#receivers.set(job, operation);
    if (sequence > 0) this.#ledger.recordCollective(sequence, method);
    return job;
  }

  #launch(
    program: Program,
    header: Omit<JobHeader, "id" | "gated">,
    announcement?: Announcement,
  ): number {
    const { sequence, timeoutMs, isCollective, notifies } = header;
    if (this.#failure) throw this.#failure;
    const id = ++this.#lastJob;
    const gated = announcement !== undefined && needsApproval(announcement);
    for (const part of program.parts) {
      if (part.lane === COLLECTIVE_LANE) part.mark = sequence;
      else if (part.lane !== LOCAL_LANE)
        part.mark = this.#ledger.mark(part.lane) + part.calls.count;
    }
    const encoded = program.encode({ id, timeoutMs, sequence, isCollective, notifies, gated });
    if (!native().submit(this.#jobs.handle, encoded, program.regions)) throw this.#currentFailure();

    if (announcement) this.#request({ kind: "announce", job: id, announcement });
    for (const { lane, mark } of program.parts) {
      if (!this.#requestedLanes.has(lane)) this.#request({ kind: "needLane", lane });
      this.#requestedLanes.add(lane);
      if (lane !== LOCAL_LANE) this.#ledger.setMark(lane, mark);
    }
    return id;
  }

  #conclude(job: number, succeeded: boolean): void {
    // Its objects were posted before it was approved.
    if (succeeded && this.#receivers.has(job)) this.#world.control.drain();
    this.#receivers.delete(job);
    if (!succeeded) throw this.#currentFailure();
  }

  #currentFailure(): DistError | undefined {
    if (this.#failure || this.#jobs.destroyed) return this.#failure;
    const text = native().failure(this.#jobs.handle);
    return (this.#failure = text === undefined ? undefined : toError(JSON.parse(text) as Failure));
  }

  #onEvent(event: GroupEvent): void {
    switch (event.kind) {
      case "failed":
        return this.#context.onFailure(this.#currentFailure()!);
      case "objects": {
        const byPeer = new Map(event.deliveries.map(({ peer, bytes }) => [peer, bytes]));
        const receives = this.#receivers.get(event.job)?.receives ?? [];
        for (const receive of receives) receive.bytes = byPeer.get(receive.peer);
        return;
      }
      case "survivor":
        return this.#survivors?.onMessage(event.from, event.bytes);
      case "lost":
        return this.#survivors?.onLost(event.rank, event.dead);
    }
  }

  #request(request: GroupRequest): void {
    this.#world.control.request(this.#context.id, request);
  }
}
