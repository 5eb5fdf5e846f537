// The public face of a group: every method passes its row in calls/ to the dispatcher.
import type { Method, WaitingMessage } from "./backend/operation.js";
import * as collectives from "./calls/collectives.js";
import * as objects from "./calls/objects.js";
import type { Message } from "./calls/objects.js";
import { checkTimeout } from "./calls/options.js";
import type {
  Blocking,
  CallOptions,
  MessagesOptions,
  ProbeOptions,
  ReduceOptions,
  ScanOptions,
  SplitsOptions,
  TagOptions,
  WithIndexOptions,
} from "./calls/options.js";
import * as pointToPoint from "./calls/point-to-point.js";
import type { SendOrRecv } from "./calls/point-to-point.js";
import * as varying from "./calls/varying.js";
import { Dispatcher } from "./group/dispatcher.js";
import type { GroupState } from "./group/group-state.js";
import { Listener, blockingListener } from "./group/listener.js";
import type { GroupOptions, SplitOptions } from "./group/partition.js";
import type { Recovery } from "./group/recovery.js";
import { Subgroups } from "./group/subgroups.js";
import { succeeded, waitSync } from "./group/work.js";
import { Grower, type GrowOptions } from "./grow/grow.js";
import type { CallRecord } from "./recorder/call-record.js";
import { checkShrink, shrink, type ShrinkOptions } from "./shrink/shrink.js";
import type { IntegerDType, TypedArray } from "./tensor/dtype.js";
import type { DTypeOf, TensorLike } from "./tensor/tensor.js";

/** Any tensor with the element type of `T`. */
export type Like<T> = TensorLike<DTypeOf<T>>;

/** The kind of array that holds the elements of `T`. */
export type ArrayOf<T> = T extends TypedArray
  ? T
  : T extends { readonly data: infer A extends TypedArray }
    ? A
    : TypedArray;

/** `scanExclusive` is what a backend sees of `scan`'s option. */
export type PublicMethod = Exclude<Method, "scanExclusive">;

const scanRow = (options: ScanOptions | undefined) =>
  options?.exclusive === true ? collectives.scanExclusive : collectives.scan;

/** Where `T` is a caller's own type parameter, the compiler cannot tell that a `T` is a `Like<T>`. */
type SameOrLike<T> = NoInfer<T> | Like<T>;

/**
 * Processes that exchange tensors. Ranks in arguments and results are relative to this group. Each
 * call's `…Sync` twin blocks instead of returning a Promise.
 */
export class ProcessGroup
  implements AsyncDisposable, Record<PublicMethod | `${PublicMethod}Sync`, unknown>
{
  readonly rank: number;
  readonly size: number;
  /** This rank's number among the group's members on its host. */
  readonly localRank: number;
  /** How many members are on this rank's host. */
  readonly localSize: number;
  /** Each member's rank in the world. */
  readonly ranks: readonly number[];
  /** The backends' names. */
  readonly backends: readonly string[];
  /** Set on a group that `shrink()` or `grow()` made, and on a newcomer's. */
  readonly recovery: Recovery | undefined;
  readonly #state: GroupState;
  readonly #calls: Dispatcher;
  readonly #subgroups: Subgroups;
  #grower: Grower | undefined;
  #successor: Promise<ProcessGroup> | undefined;

  /** @internal */
  static of(state: GroupState, recovery?: Recovery): ProcessGroup {
    return new ProcessGroup(state, recovery);
  }

  /** Groups come from `initProcessGroup` and from other groups. */
  private constructor(state: GroupState, recovery?: Recovery) {
    this.rank = state.rank;
    this.size = state.ranks.length;
    const { localMembers } = state;
    this.localRank = localMembers.indexOf(state.rank);
    this.localSize = localMembers.length;
    this.ranks = state.ranks;
    this.backends = state.world.backends;
    this.recovery = recovery;
    this.#state = state;
    this.#calls = new Dispatcher(state);
    this.#subgroups = new Subgroups(state, this.#calls);
  }

  /** What each backend, by name, says about how it runs this group, for people to read. */
  get details(): Record<string, Readonly<Record<string, string>>> {
    return Object.fromEntries(
      this.#state.backends.map(({ backend, communicator }) => [
        backend.name,
        communicator.details ?? {},
      ]),
    );
  }

  /** The default of the calls that this rank makes from now on, and of the groups that it makes. */
  get timeoutMs(): number {
    return this.#state.timeoutMs;
  }
  set timeoutMs(timeoutMs: number) {
    this.#state.timeoutMs = checkTimeout(timeoutMs);
  }

  /** How many collectives this rank has called on the group: the `#n` of the latest in errors. */
  get sequence(): number {
    return this.#calls.sequence;
  }

  /** The flight recorder: this rank's last 256 calls on the group, oldest first. */
  recentCalls(): CallRecord[] {
    return this.#calls.recorder.records();
  }

  /** Replaces `x` on every rank with the reduction of all ranks' `x`. */
  allReduce<T extends TensorLike>(x: T, options?: ReduceOptions<DTypeOf<T>>): Promise<void> {
    return this.#calls.start(collectives.allReduce, options, x);
  }
  /** Blocking `allReduce`. */
  allReduceSync<T extends TensorLike>(x: T, options?: Blocking<ReduceOptions<DTypeOf<T>>>): void {
    this.#calls.run(collectives.allReduce, options, x);
  }

  /** `allReduce` on several tensors of one dtype, as one call. */
  allReduceCoalesced<T extends TensorLike>(
    xs: readonly T[],
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start(collectives.allReduceCoalesced, options, xs);
  }
  /** Blocking `allReduceCoalesced`. */
  allReduceCoalescedSync<T extends TensorLike>(
    xs: readonly T[],
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run(collectives.allReduceCoalesced, options, xs);
  }

  /**
   * Replaces each of `values` with the least or greatest of all ranks', and its entry of `indices`
   * with the winner's. The lowest index wins a tie.
   */
  allReduceWithIndex(
    values: TensorLike,
    indices: TensorLike<IntegerDType>,
    options: WithIndexOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.allReduceWithIndex, options, values, indices);
  }
  /** Blocking `allReduceWithIndex`. */
  allReduceWithIndexSync(
    values: TensorLike,
    indices: TensorLike<IntegerDType>,
    options: Blocking<WithIndexOptions>,
  ): void {
    this.#calls.run(collectives.allReduceWithIndex, options, values, indices);
  }

  /** Replaces `x` on rank r with the reduction of `x` over ranks 0 to r, in that order. */
  scan<T extends TensorLike>(x: T, options?: ScanOptions<DTypeOf<T>>): Promise<void> {
    return this.#calls.start(scanRow(options), options, x);
  }
  /** Blocking `scan`. */
  scanSync<T extends TensorLike>(x: T, options?: Blocking<ScanOptions<DTypeOf<T>>>): void {
    this.#calls.run(scanRow(options), options, x);
  }

  /** Replaces `x` on `root` with the reduction of all ranks' `x`. */
  reduce<T extends TensorLike>(
    x: T,
    root: number,
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start(collectives.reduce, options, x, root);
  }
  /** Blocking `reduce`. */
  reduceSync<T extends TensorLike>(
    x: T,
    root: number,
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run(collectives.reduce, options, x, root);
  }

  /** Copies `root`'s `x` into every other rank's. */
  broadcast(x: TensorLike, root: number, options?: CallOptions): Promise<void> {
    return this.#calls.start(collectives.broadcast, options, x, root);
  }
  /** Blocking `broadcast`. */
  broadcastSync(x: TensorLike, root: number, options?: Blocking<CallOptions>): void {
    this.#calls.run(collectives.broadcast, options, x, root);
  }

  /** Fills `outputs[r]` with rank r's `input`. Lengths may differ by rank. */
  allGather<T extends TensorLike>(
    outputs: readonly SameOrLike<T>[],
    input: T,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.allGather, options, outputs, input);
  }
  /** Blocking `allGather`. */
  allGatherSync<T extends TensorLike>(
    outputs: readonly SameOrLike<T>[],
    input: T,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run(collectives.allGather, options, outputs, input);
  }

  /** Fills `output` with every rank's `input`, in rank order. */
  allGatherSingle<T extends TensorLike>(
    output: SameOrLike<T>,
    input: T,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.allGatherSingle, options, output, input);
  }
  /** Blocking `allGatherSingle`. */
  allGatherSingleSync<T extends TensorLike>(
    output: SameOrLike<T>,
    input: T,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run(collectives.allGatherSingle, options, output, input);
  }

  /** Gives a copy of every rank's `input`, by rank, whatever its length. */
  allGatherVarying<T extends TensorLike>(input: T, options?: CallOptions): Promise<ArrayOf<T>[]> {
    return this.#calls.start(varying.allGatherVarying, options, input);
  }
  /** Blocking `allGatherVarying`. */
  allGatherVaryingSync<T extends TensorLike>(
    input: T,
    options?: Blocking<CallOptions>,
  ): ArrayOf<T>[] {
    return this.#calls.run(varying.allGatherVarying, options, input);
  }

  /** Fills `outputs[r]` on `root` with rank r's `input`. Elsewhere `outputs` is ignored. */
  gather<T extends TensorLike>(
    outputs: readonly SameOrLike<T>[] | null,
    input: T,
    root: number,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.gather, options, outputs, input, root);
  }
  /** Blocking `gather`. */
  gatherSync<T extends TensorLike>(
    outputs: readonly SameOrLike<T>[] | null,
    input: T,
    root: number,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run(collectives.gather, options, outputs, input, root);
  }

  /** Fills rank r's `output` with `root`'s `inputs[r]`. Elsewhere `inputs` is ignored. */
  scatter<T extends TensorLike>(
    output: T,
    inputs: readonly SameOrLike<T>[] | null,
    root: number,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.scatter, options, output, inputs, root);
  }
  /** Blocking `scatter`. */
  scatterSync<T extends TensorLike>(
    output: T,
    inputs: readonly SameOrLike<T>[] | null,
    root: number,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run(collectives.scatter, options, output, inputs, root);
  }

  /** Fills rank r's `output` with the reduction of all ranks' `inputs[r]`. */
  reduceScatter<T extends TensorLike>(
    output: T,
    inputs: readonly SameOrLike<T>[],
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start(collectives.reduceScatter, options, output, inputs);
  }
  /** Blocking `reduceScatter`. */
  reduceScatterSync<T extends TensorLike>(
    output: T,
    inputs: readonly SameOrLike<T>[],
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run(collectives.reduceScatter, options, output, inputs);
  }

  /** Fills rank r's `output` with the r-th part of the reduction of all ranks' `input`. */
  reduceScatterSingle<T extends TensorLike>(
    output: T,
    input: SameOrLike<T>,
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start(collectives.reduceScatterSingle, options, output, input);
  }
  /** Blocking `reduceScatterSingle`. */
  reduceScatterSingleSync<T extends TensorLike>(
    output: T,
    input: SameOrLike<T>,
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run(collectives.reduceScatterSingle, options, output, input);
  }

  /** Sends `inputs[r]` to rank r, and fills `outputs[r]` with what rank r sends. */
  allToAll<T extends TensorLike>(
    outputs: readonly SameOrLike<T>[],
    inputs: readonly T[],
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.allToAll, options, outputs, inputs);
  }
  /** Blocking `allToAll`. */
  allToAllSync<T extends TensorLike>(
    outputs: readonly SameOrLike<T>[],
    inputs: readonly T[],
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run(collectives.allToAll, options, outputs, inputs);
  }

  /** `allToAll` on one tensor each way, cut equally or by the splits. */
  allToAllSingle<T extends TensorLike>(
    output: SameOrLike<T>,
    input: T,
    options?: SplitsOptions,
  ): Promise<void> {
    return this.#calls.start(collectives.allToAllSingle, options, output, input);
  }
  /** Blocking `allToAllSingle`. */
  allToAllSingleSync<T extends TensorLike>(
    output: SameOrLike<T>,
    input: T,
    options?: Blocking<SplitsOptions>,
  ): void {
    this.#calls.run(collectives.allToAllSingle, options, output, input);
  }

  /** Sends `inputs[r]` to rank r, and gives what each rank sends, by rank, whatever its length. */
  allToAllVarying<T extends TensorLike>(
    inputs: readonly T[],
    options?: CallOptions,
  ): Promise<ArrayOf<T>[]> {
    return this.#calls.start(varying.allToAllVarying, options, inputs);
  }
  /** Blocking `allToAllVarying`. */
  allToAllVaryingSync<T extends TensorLike>(
    inputs: readonly T[],
    options?: Blocking<CallOptions>,
  ): ArrayOf<T>[] {
    return this.#calls.run(varying.allToAllVarying, options, inputs);
  }

  /** Completes once every rank has called it. */
  barrier(options?: CallOptions): Promise<void> {
    return this.#calls.start(collectives.barrier, options);
  }
  /** Blocking `barrier`. */
  barrierSync(options?: Blocking<CallOptions>): void {
    this.#calls.run(collectives.barrier, options);
  }

  /** Sends `x` to the `recv` with the same tag on rank `to`. */
  send(x: TensorLike, to: number, options?: TagOptions): Promise<void> {
    return this.#calls.start(pointToPoint.send, options, x, to);
  }
  /** Blocking `send`. */
  sendSync(x: TensorLike, to: number, options?: Blocking<TagOptions>): void {
    this.#calls.run(pointToPoint.send, options, x, to);
  }

  /** Fills `x` with a message of the same dtype and length, and gives its sender's rank. */
  recv(x: TensorLike, from: number | "any", options?: TagOptions): Promise<number> {
    return this.#calls.start(pointToPoint.recv, options, x, from);
  }
  /** Blocking `recv`. */
  recvSync(x: TensorLike, from: number | "any", options?: Blocking<TagOptions>): number {
    return this.#calls.run(pointToPoint.recv, options, x, from);
  }

  /**
   * Describes the oldest tensor that waits for a `recv`, and leaves it waiting. It gives `null` if it
   * gives up, which leaves the group usable.
   */
  probe(from: number | "any", options?: ProbeOptions): Promise<WaitingMessage | null> {
    return this.#calls.start(pointToPoint.probe, options, from);
  }
  /** Blocking `probe`. */
  probeSync(from: number | "any", options?: Blocking<ProbeOptions>): WaitingMessage | null {
    return this.#calls.run(pointToPoint.probe, options, from);
  }

  /** Starts sends and receives together, so that none waits for another. A rank may name itself. */
  batchSendRecv(batch: readonly SendOrRecv[], options?: CallOptions): Promise<void> {
    return this.#calls.start(pointToPoint.batchSendRecv, options, batch);
  }
  /** Blocking `batchSendRecv`. */
  batchSendRecvSync(batch: readonly SendOrRecv[], options?: Blocking<CallOptions>): void {
    this.#calls.run(pointToPoint.batchSendRecv, options, batch);
  }

  /** Gives every rank a copy of `root`'s `value`. */
  broadcastObject<T>(value: T | null | undefined, root: number, options?: CallOptions): Promise<T> {
    return this.#calls.start(objects.broadcastObject, options, value, root);
  }
  /** Blocking `broadcastObject`. */
  broadcastObjectSync<T>(
    value: T | null | undefined,
    root: number,
    options?: Blocking<CallOptions>,
  ): T {
    return this.#calls.run(objects.broadcastObject, options, value, root);
  }

  /** Gives every rank's `value`, by rank. */
  allGatherObject<T>(value: T, options?: CallOptions): Promise<T[]> {
    return this.#calls.start(objects.allGatherObject, options, value);
  }
  /** Blocking `allGatherObject`. */
  allGatherObjectSync<T>(value: T, options?: Blocking<CallOptions>): T[] {
    return this.#calls.run(objects.allGatherObject, options, value);
  }

  /** Gives every rank's `value` on `root`, and `null` elsewhere. */
  gatherObject<T>(value: T, root: number, options?: CallOptions): Promise<T[] | null> {
    return this.#calls.start(objects.gatherObject, options, value, root);
  }
  /** Blocking `gatherObject`. */
  gatherObjectSync<T>(value: T, root: number, options?: Blocking<CallOptions>): T[] | null {
    return this.#calls.run(objects.gatherObject, options, value, root);
  }

  /** Gives rank r a copy of `root`'s `values[r]`. */
  scatterObject<T>(values: readonly T[] | null, root: number, options?: CallOptions): Promise<T> {
    return this.#calls.start(objects.scatterObject, options, values, root);
  }
  /** Blocking `scatterObject`. */
  scatterObjectSync<T>(
    values: readonly T[] | null,
    root: number,
    options?: Blocking<CallOptions>,
  ): T {
    return this.#calls.run(objects.scatterObject, options, values, root);
  }

  /** Sends `values[r]` to rank r, and gives the values sent to this rank, by sender. */
  allToAllObject<T>(values: readonly T[], options?: CallOptions): Promise<T[]> {
    return this.#calls.start(objects.allToAllObject, options, values);
  }
  /** Blocking `allToAllObject`. */
  allToAllObjectSync<T>(values: readonly T[], options?: Blocking<CallOptions>): T[] {
    return this.#calls.run(objects.allToAllObject, options, values);
  }

  /** Sends `value` to a `recvObject` with the same tag, or to `messages()`, on rank `to`. */
  sendObject(value: unknown, to: number, options?: TagOptions): Promise<void> {
    return this.#calls.start(objects.sendObject, options, value, to);
  }
  /** Blocking `sendObject`. */
  sendObjectSync(value: unknown, to: number, options?: Blocking<TagOptions>): void {
    this.#calls.run(objects.sendObject, options, value, to);
  }

  /** Gives the next value that rank `from` sends with `sendObject`. */
  recvObject<T = unknown>(from: number | "any", options?: TagOptions): Promise<T> {
    return this.#calls.start(objects.recvObject, options, from);
  }
  /** Blocking `recvObject`. */
  recvObjectSync<T = unknown>(from: number | "any", options?: Blocking<TagOptions>): T {
    return this.#calls.run(objects.recvObject, options, from);
  }

  /**
   * Yields the objects that any rank sends. It never times out, and ends at `close()`, at its signal,
   * or when the other members have all closed.
   */
  messages<T = unknown>(options: MessagesOptions = {}): AsyncIterableIterator<Message<T>> {
    return new Listener(this.#state, this.#calls, options);
  }
  /** Blocking `messages`. */
  messagesSync<T = unknown>(options: Blocking<MessagesOptions> = {}): IterableIterator<Message<T>> {
    return blockingListener(this.#state, this.#calls, options);
  }

  /** Blocks until a call that is already started has settled, and gives its result. */
  waitSync<T>(promise: Promise<T>): T {
    return waitSync(promise);
  }

  /** A group of `ranks`, in that order. Only they need call it; any other rank gets `null`. */
  newGroup(ranks: readonly number[], options: GroupOptions = {}): Promise<ProcessGroup | null> {
    return this.#calls.compose("newGroup", async () => groupOf(this.#subgroups.of(ranks, options)));
  }

  /** A group of the ranks that pass the same color. Every rank calls it. */
  split(options: SplitOptions & { color: number }): Promise<ProcessGroup>;
  /** As above, but a rank that passes `color: null` joins no group, and gets `null`. */
  split(options: SplitOptions): Promise<ProcessGroup | null>;
  split(options: SplitOptions): Promise<ProcessGroup | null> {
    return this.#calls.compose("split", async () => groupOf(await this.#subgroups.split(options)));
  }

  /** A group of the members on this rank's host. Every rank calls it. */
  splitByHost(options: GroupOptions = {}): Promise<ProcessGroup> {
    return this.#calls.compose("splitByHost", async () =>
      ProcessGroup.of(await this.#subgroups.splitByHost(options)),
    );
  }

  /** Lays the ranks on a grid, the last axis innermost, and gives this rank's group along each axis. */
  mesh<Axis extends string>(
    axes: Readonly<Record<Axis, number>>,
    options: GroupOptions = {},
  ): Promise<Record<Axis, ProcessGroup>> {
    return this.#calls.compose("mesh", async () => {
      const lines = await this.#subgroups.mesh(axes, options);
      const groups = lines.map(([axis, line]) => [axis, ProcessGroup.of(line)]);
      return Object.fromEntries(groups) as Record<Axis, ProcessGroup>;
    });
  }

  /**
   * A new group of the members that are left after a failure and call this too, in their old order.
   * It fails this group if nothing has yet. Calling it again gives the same result.
   */
  shrink(options: ShrinkOptions = {}): Promise<ProcessGroup & { readonly recovery: Recovery }> {
    return this.#calls.compose("shrink", async () => {
      if (!this.#successor) {
        checkShrink(this.#state, options);
        this.#successor = shrink(this.#state, options, () => this.#calls.completed).then(
          ({ group, recovery }) => ProcessGroup.of(group, recovery),
        );
        this.#state.shrinking = this.#successor;
      }
      return (await this.#successor) as ProcessGroup & { readonly recovery: Recovery };
    });
  }

  /**
   * A new group of the members, in order, and then the newcomers that wait to join; or `null` if none
   * does. Every member calls it, and awaits it before its next collective. This group stays usable.
   */
  grow(options?: GrowOptions): Promise<(ProcessGroup & { readonly recovery: Recovery }) | null> {
    const growing = (this.#grower ??= new Grower(this.#state, this.#calls)).grow(options);
    if (!growing) return succeeded(null);
    return this.#calls.compose("grow", async () => {
      const grown = await growing;
      if (!grown) return null;
      const { group, recovery } = grown;
      return ProcessGroup.of(group, recovery) as ProcessGroup & { readonly recovery: Recovery };
    });
  }

  /**
   * Finishes what is pending, then ends this group and its children. It rejects only with a failure
   * that no call has reported.
   */
  close(): Promise<void> {
    return this.#calls.compose("close", async () => {
      const subtree = this.#state.subtree();
      const intact = subtree.filter(({ failure }) => !failure);
      await this.#state.close();
      // Don't throw a PEER_LOST that names this rank: close() often runs in a `finally`, where it
      // would replace the real error.
      for (const { failure, world, worldRank } of intact) {
        const isOwnLeaving = failure?.worldRanks.every((rank) => rank === worldRank);
        if (isOwnLeaving && failure?.code === "ERR_DIST_PEER_LOST") world.markSeen(failure, true);
      }
      for (const { unreportedFailure } of subtree) if (unreportedFailure) throw unreportedFailure;
    });
  }

  /**
   * Fails this group and its children at once, on every member, and ends them here. If `reason` is an
   * `ERR_DIST_PEER_LOST` from another group, the members get that loss.
   */
  abort(reason?: unknown): Promise<void> {
    return this.#state.abort(reason);
  }

  /** Calls `close()`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

const groupOf = (state: GroupState | null): ProcessGroup | null => state && ProcessGroup.of(state);
