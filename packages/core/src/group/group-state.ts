// One group's state on this rank, from its making to its end: its communicators, children and failure.
import type { GroupContext, Pending } from "../backend/backend.js";
import { DistError, aborted } from "../errors.js";
import type { Elastic } from "../grow/elastic.js";
import { hostIdOf } from "../rendezvous/hello.js";
import { textOf } from "../show.js";
import { tellLauncher } from "../worker-events.js";
import type { GroupBackend } from "./backends.js";
import type { World } from "./world.js";

export interface GroupSpec {
  readonly world: World;
  readonly id: bigint;
  readonly rank: number;
  /** Each member's rank in the world. */
  readonly ranks: readonly number[];
  readonly timeoutMs: number;
}

/** By backend. */
export type Splits = readonly (number | undefined)[];

export class GroupState implements GroupSpec {
  readonly world: World;
  readonly id: bigint;
  readonly rank: number;
  readonly ranks: readonly number[];
  /** The default of its calls, and of the groups that are made from it. */
  timeoutMs: number;
  readonly backends: GroupBackend[] = [];
  /** The first failure, in the world's numbering. */
  failure: DistError | undefined;
  /** The error that calls get after `close()` or `abort()`. */
  closeError: DistError | undefined;
  /** How many calls are in the background. A set of a million would be slow to keep. */
  pendingCalls = 0;
  /** How many of those may give up, and so hold no close up. */
  optionalCalls = 0;
  /** Called when `pendingCalls` falls to 0. */
  onDrained: (() => void) | undefined;
  /** Called when the group fails. */
  onFailed: ((failure: DistError) => void) | undefined;
  /** Whether it stands for the whole job: a world, or what is left of one after `shrink()`. */
  isWholeJob = false;
  /** Set if newcomers can join it. */
  elastic: Elastic | undefined;
  /** A `grow()`, which needs the communicators until it settles. */
  growing: Promise<unknown> | undefined;
  /** A `shrink()`, which needs the communicators until it settles. */
  shrinking: Promise<unknown> | undefined;
  readonly #number: number;
  readonly #abortController = new AbortController();
  readonly #children = new Set<GroupState>();
  #parent: GroupState | undefined;
  #expectsLosses = false;
  #closing: Pending[] | undefined;
  #ended: Promise<void> | undefined;

  constructor(spec: GroupSpec) {
    ({ world: this.world, id: this.id, rank: this.rank, timeoutMs: this.timeoutMs } = spec);
    this.ranks = Object.freeze([...spec.ranks]);
    this.#number = this.world.rootCauses.addGroup();
  }

  get worldRank(): number {
    return this.ranks[this.rank]!;
  }

  /** This rank as errors name it. */
  get name(): string {
    return `rank ${this.worldRank} (host ${this.world.members[this.worldRank]!.host})`;
  }

  /** The members on this rank's host, by their ranks in the group. */
  get localMembers(): number[] {
    const hostOf = (worldRank: number) => hostIdOf(this.world.members[worldRank]!);
    const own = hostOf(this.worldRank);
    return this.ranks.flatMap((member, rank) => (hostOf(member) === own ? rank : []));
  }

  /** Why no new call may start, if none may. */
  get terminalError(): DistError | undefined {
    return this.closeError ?? this.failure;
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
    return this.#abortController.signal;
  }

  /** What a backend is told of the group as it joins it. */
  get context(): GroupContext {
    return {
      onFailure: (failure) => void this.fail(failure),
      controlPlane: this.backends[0]?.communicator.controlPlane,
    };
  }

  addBackend(added: GroupBackend): void {
    this.backends.push(added);
    this.world.opened(this);
    if (this.failure) added.communicator.fail(this.failure);
  }

  /** Tells the backends of a split in which all members take part. Gives what `derive` passes back. */
  announceSplit(color: number | null, key: number): Splits {
    return this.backends.map(({ communicator }) => communicator.split?.(color, key));
  }

  /** A group of some of the members, given by world rank. It does not end with this one. */
  derive(
    id: bigint,
    ranks: readonly number[],
    splits: Splits = [],
    timeoutMs = this.timeoutMs,
  ): GroupState {
    const { world } = this;
    const rank = ranks.indexOf(this.worldRank);
    const group = new GroupState({ world, id, rank, ranks, timeoutMs });
    try {
      for (const [index, parent] of this.backends.entries()) {
        const context = {
          id,
          rank,
          worldRanks: group.ranks,
          split: splits[index],
          ...group.context,
        };
        group.addBackend({ ...parent, communicator: parent.communicator.subgroup(context) });
      }
    } catch (error) {
      void group.abort(error);
      throw error;
    }
    return group;
  }

  /** Makes `child` end when this group does. */
  adopt(child: GroupState): GroupState {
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
    this.world.rootCauses.note(this.failure, this.#number);
    const { worldRanks: ranks, message } = this.failure;
    // A program may abort any number of groups, and that is no news to the launcher.
    if (this.closeError?.worldRanks[0] !== this.worldRank)
      tellLauncher({ event: "failed", ranks, message });
    if (!this.#isExpected(this.failure)) this.world.addUnseen(this.failure);
    for (const { communicator } of this.backends) communicator.fail(this.failure);
    this.onFailed?.(this.failure);
    return this.failure;
  }

  /**
   * For a group that has a successor. Calls on it and its descendants still throw PEER_LOST, but
   * `close()` and the exit no longer report it.
   */
  expectLosses(): void {
    for (const child of this.#children) child.expectLosses();
    this.#expectsLosses = true;
    if (this.failure && this.#isExpected(this.failure)) this.world.markSeen(this.failure, false);
  }

  abortError(reason: unknown): DistError {
    const why = reason === undefined ? "" : `: ${textOf(reason)}`;
    return aborted(this.id, this.worldRank, `${this.name} aborted the group${why}`, reason);
  }

  /**
   * Fails the group as this rank gives it up. If it does so over a lost rank, the other members get
   * that loss, which their programs recover from, and not `error`.
   */
  giveUp(reason: unknown, error = this.abortError(reason)): DistError {
    return this.fail(this.world.rootCauses.lossBehind(reason, this.#number) ?? error);
  }

  /** This group and all its descendants, which end with it. */
  subtree(): GroupState[] {
    return [this, ...[...this.#children].flatMap((child) => child.subtree())];
  }

  /** Never rejects: a failure found on the way is left in its group's `failure`. */
  close(): Promise<void> {
    this.closeError ??= new DistError("ERR_DIST_ABORTED", "the group has been closed");
    this.#ended ??= this.#end();
    return this.#ended;
  }

  abort(reason: unknown): Promise<void> {
    const error = this.abortError(reason);
    // The caller of abort() has given the groups up, so their failures count as seen.
    for (const group of this.subtree()) {
      group.closeError ??= error;
      this.world.markSeen(group.giveUp(reason, error), true);
      group.#abortController.abort(error);
    }
    return this.close();
  }

  closeAtExit(): void {
    if (this.pendingCalls > this.optionalCalls) return;
    for (const closing of this.#closeBackends()) {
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

  #closeBackends(): Pending[] {
    this.#closing ??= this.backends.map(({ communicator }) => communicator.close());
    return this.#closing;
  }

  // Closes everything at once: one by one, ranks that close in different orders could deadlock.
  async #end(): Promise<void> {
    if (this.shrinking ?? this.growing) await Promise.allSettled([this.shrinking, this.growing]);
    await Promise.all([
      ...[...this.#children].map((child) => child.close()),
      ...this.#closeBackends().map(({ done }) => done.catch((error) => void this.fail(error))),
    ]);
    if (this.#parent) this.#parent.#children.delete(this);
    this.world.closed(this);
    await this.elastic?.release();
  }
}
