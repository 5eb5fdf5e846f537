// A rank's place in one group, from its making to its end: its communicators, children and failure.
import type { GroupContext, Pending } from "../backend/backend.js";
import { DistError, aborted } from "../errors.js";
import { textOf } from "../show.js";
import type { Lane } from "./lanes.js";
import { PendingCount } from "./pending-count.js";
import type { World } from "./world.js";

export interface Place {
  readonly world: World;
  readonly id: bigint;
  readonly rank: number;
  /** Each member's rank in the world. */
  readonly ranks: readonly number[];
  readonly timeoutMs: number;
}

export class Membership implements Place {
  readonly world: World;
  readonly id: bigint;
  readonly rank: number;
  readonly ranks: readonly number[];
  readonly timeoutMs: number;
  readonly lanes: Lane[] = [];
  /** The first failure, in the world's numbering. */
  failure: DistError | undefined;
  /** What calls get after `close()` or `abort()`. */
  closure: DistError | undefined;
  readonly pending = new PendingCount();
  /** A `shrink()`, which needs the communicators until it settles. */
  shrinking: Promise<unknown> | undefined;
  readonly #number: number;
  readonly #abortion = new AbortController();
  readonly #children = new Set<Membership>();
  #parent: Membership | undefined;
  #expectsLosses = false;
  #closing: Pending[] | undefined;
  #ended: Promise<void> | undefined;

  constructor(place: Place) {
    ({ world: this.world, id: this.id, rank: this.rank, timeoutMs: this.timeoutMs } = place);
    this.ranks = Object.freeze([...place.ranks]);
    this.#number = this.world.incidents.addGroup();
  }

  get worldRank(): number {
    return this.ranks[this.rank]!;
  }

  /** This rank as errors name it. */
  get name(): string {
    return `rank ${this.worldRank} (host ${this.world.members[this.worldRank]!.host})`;
  }

  /** Why no new call may start, if none may. */
  get obstacle(): DistError | undefined {
    return this.closure ?? this.failure;
  }

  /** The failure, if the program has yet to be told of it. */
  get unreportedFailure(): DistError | undefined {
    const { failure } = this;
    return failure && !this.#isExpected(failure) && this.world.isUnseen(failure)
      ? failure
      : undefined;
  }

  /** Fires at `abort()`. */
  get aborted(): AbortSignal {
    return this.#abortion.signal;
  }

  /** What a backend is told of the group as it joins it. */
  get context(): GroupContext {
    return {
      onFailure: (failure) => void this.fail(failure),
      controlPlane: this.lanes[0]?.communicator.controlPlane,
    };
  }

  addLane(lane: Lane): void {
    this.lanes.push(lane);
    this.world.opened(this);
    if (this.failure) lane.communicator.fail(this.failure);
  }

  /** A group of some of the members, given by world rank. It does not end with this one. */
  derive(id: bigint, ranks: readonly number[]): Membership {
    const { world, timeoutMs } = this;
    const rank = ranks.indexOf(this.worldRank);
    const group = new Membership({ world, id, rank, ranks, timeoutMs });
    try {
      for (const lane of this.lanes) {
        const context = { id, rank, worldRanks: group.ranks, ...group.context };
        group.addLane({ ...lane, communicator: lane.communicator.subgroup(context) });
      }
    } catch (error) {
      void group.abort(error);
      throw error;
    }
    return group;
  }

  /** Makes `child` end when this group does. */
  adopt(child: Membership): Membership {
    child.#parent = this;
    this.#children.add(child);
    return child;
  }

  /** Fails the group on every backend. Gives the first failure, which may be an earlier one. */
  fail(error: unknown): DistError {
    if (this.failure) return this.failure;
    this.failure =
      error instanceof DistError
        ? error
        : new DistError(
            "ERR_DIST_BACKEND",
            `a backend failed on ${this.name}: ${textOf(error, String)}`,
            {
              worldRanks: [this.worldRank],
              cause: error,
            },
          );
    this.world.incidents.note(this.failure, this.#number);
    if (!this.#isExpected(this.failure)) this.world.raise(this.failure);
    for (const { communicator } of this.lanes) communicator.fail(this.failure);
    return this.failure;
  }

  /** From now on a lost rank is no news: a call still throws it, but `close()` and the exit do not. */
  expectLosses(): void {
    this.#expectsLosses = true;
    if (this.failure && this.#isExpected(this.failure)) this.world.seen(this.failure, false);
  }

  abortion(reason: unknown): DistError {
    const why = reason === undefined ? "" : `: ${textOf(reason)}`;
    return aborted(this.id, this.worldRank, `${this.name} aborted the group${why}`, reason);
  }

  /** This group and all that end with it. */
  family(): Membership[] {
    return [this, ...[...this.#children].flatMap((child) => child.family())];
  }

  /** Never rejects: a failure found on the way is left in its group's `failure`. */
  close(): Promise<void> {
    this.closure ??= new DistError("ERR_DIST_ABORTED", "the group has been closed");
    this.#ended ??= this.#end();
    return this.#ended;
  }

  abort(reason: unknown): Promise<void> {
    const abortion = this.abortion(reason);
    // Whoever aborts has no more use for the group's failures.
    for (const group of this.family()) {
      group.closure ??= abortion;
      this.world.seen(group.fail(abortion), true);
      group.#abortion.abort(abortion);
    }
    return this.close();
  }

  closeAtExit(): void {
    if (this.pending.size > 0) return;
    for (const closing of this.#closeLanes()) {
      try {
        closing.waitSync();
      } catch (error) {
        this.fail(error);
      }
    }
  }

  #isExpected({ code }: DistError): boolean {
    return this.#expectsLosses && code === "ERR_DIST_PEER_LOST";
  }

  #closeLanes(): Pending[] {
    this.#closing ??= this.lanes.map(({ communicator }) => communicator.close());
    return this.#closing;
  }

  // All at once: one after another, ranks that close in different orders could wait for each other.
  async #end(): Promise<void> {
    if (this.shrinking) await Promise.allSettled([this.shrinking]);
    await Promise.all([
      ...[...this.#children].map((child) => child.close()),
      ...this.#closeLanes().map(({ done }) => done.catch((error) => void this.fail(error))),
    ]);
    if (this.#parent) this.#parent.#children.delete(this);
    this.world.closed(this);
  }
}
