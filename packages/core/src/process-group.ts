// The public face of a group: every method names its call and passes it to the dispatcher.
import * as collectives from "./calls/collectives.js";
import * as objects from "./calls/objects.js";
import type {
  Blocking,
  CallOptions,
  ReduceOptions,
  SplitsOptions,
  TagOptions,
} from "./calls/options.js";
import * as pointToPoint from "./calls/point-to-point.js";
import type { SendOrRecv } from "./calls/point-to-point.js";
import { Dispatcher } from "./group/dispatcher.js";
import type { Membership } from "./group/membership.js";
import type { SplitOptions } from "./group/partition.js";
import { Subgroups } from "./group/subgroups.js";
import { waitSync } from "./group/work.js";
import type { CallRecord } from "./recorder/call-record.js";
import { checkShrink, shrink } from "./shrink/shrink.js";
import type { Recovery, ShrinkOptions } from "./shrink/shrink.js";
import type { DTypeOf, TensorLike } from "./tensor/tensor.js";

/** Any tensor with the element type of `T`. */
export type Like<T> = TensorLike<DTypeOf<T>>;

/**
 * Processes that exchange tensors. Ranks in arguments and results are relative to this group. Each
 * call's `…Sync` twin blocks instead of returning a Promise.
 */
export class ProcessGroup implements AsyncDisposable {
  readonly rank: number;
  readonly size: number;
  /** Each member's rank in the world. */
  readonly ranks: readonly number[];
  /** The backends' names. */
  readonly backends: readonly string[];
  /** Set on a group that `shrink()` made. */
  readonly recovery: Recovery | undefined;
  readonly #membership: Membership;
  readonly #calls: Dispatcher;
  readonly #subgroups: Subgroups;
  #successor: Promise<ProcessGroup> | undefined;

  /** Groups come from `initProcessGroup` and from other groups. */
  constructor(membership: Membership, recovery?: Recovery) {
    this.rank = membership.rank;
    this.size = membership.ranks.length;
    this.ranks = membership.ranks;
    this.backends = Object.freeze(membership.lanes.map(({ backend }) => backend.name));
    this.recovery = recovery;
    this.#membership = membership;
    this.#calls = new Dispatcher(membership);
    this.#subgroups = new Subgroups(membership, this.#calls);
  }

  /** What each backend, by name, says about how it runs this group, for people to read. */
  get details(): Record<string, Readonly<Record<string, string>>> {
    return Object.fromEntries(
      this.#membership.lanes.map(({ backend, communicator }) => [
        backend.name,
        communicator.details ?? {},
      ]),
    );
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
    return this.#calls.start("allReduce", options, (call) => collectives.allReduce(call, x));
  }
  allReduceSync<T extends TensorLike>(x: T, options?: Blocking<ReduceOptions<DTypeOf<T>>>): void {
    this.#calls.run("allReduce", options, (call) => collectives.allReduce(call, x));
  }

  /** `allReduce` on several tensors of one dtype, as one call. */
  allReduceCoalesced<T extends TensorLike>(
    xs: readonly T[],
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start("allReduceCoalesced", options, (call) =>
      collectives.allReduceCoalesced(call, xs),
    );
  }
  allReduceCoalescedSync<T extends TensorLike>(
    xs: readonly T[],
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run("allReduceCoalesced", options, (call) =>
      collectives.allReduceCoalesced(call, xs),
    );
  }

  /** Replaces `x` on `root` with the reduction of all ranks' `x`. */
  reduce<T extends TensorLike>(
    x: T,
    root: number,
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start("reduce", options, (call) => collectives.reduce(call, x, root));
  }
  reduceSync<T extends TensorLike>(
    x: T,
    root: number,
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run("reduce", options, (call) => collectives.reduce(call, x, root));
  }

  /** Copies `root`'s `x` into every other rank's. */
  broadcast(x: TensorLike, root: number, options?: CallOptions): Promise<void> {
    return this.#calls.start("broadcast", options, (call) => collectives.broadcast(call, x, root));
  }
  broadcastSync(x: TensorLike, root: number, options?: Blocking<CallOptions>): void {
    this.#calls.run("broadcast", options, (call) => collectives.broadcast(call, x, root));
  }

  /** Fills `outputs[r]` with rank r's `input`. Lengths may differ by rank. */
  allGather<T extends TensorLike>(
    outputs: readonly Like<T>[],
    input: T,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start("allGather", options, (call) =>
      collectives.allGather(call, outputs, input),
    );
  }
  allGatherSync<T extends TensorLike>(
    outputs: readonly Like<T>[],
    input: T,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run("allGather", options, (call) => collectives.allGather(call, outputs, input));
  }

  /** Fills `output` with every rank's `input`, in rank order. */
  allGatherSingle<T extends TensorLike>(
    output: Like<T>,
    input: T,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start("allGatherSingle", options, (call) =>
      collectives.allGatherSingle(call, output, input),
    );
  }
  allGatherSingleSync<T extends TensorLike>(
    output: Like<T>,
    input: T,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run("allGatherSingle", options, (call) =>
      collectives.allGatherSingle(call, output, input),
    );
  }

  /** Fills `outputs[r]` on `root` with rank r's `input`. Elsewhere `outputs` is ignored. */
  gather<T extends TensorLike>(
    outputs: readonly Like<T>[] | null,
    input: T,
    root: number,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start("gather", options, (call) =>
      collectives.gather(call, outputs, input, root),
    );
  }
  gatherSync<T extends TensorLike>(
    outputs: readonly Like<T>[] | null,
    input: T,
    root: number,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run("gather", options, (call) => collectives.gather(call, outputs, input, root));
  }

  /** Fills rank r's `output` with `root`'s `inputs[r]`. Elsewhere `inputs` is ignored. */
  scatter<T extends TensorLike>(
    output: T,
    inputs: readonly Like<T>[] | null,
    root: number,
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start("scatter", options, (call) =>
      collectives.scatter(call, output, inputs, root),
    );
  }
  scatterSync<T extends TensorLike>(
    output: T,
    inputs: readonly Like<T>[] | null,
    root: number,
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run("scatter", options, (call) => collectives.scatter(call, output, inputs, root));
  }

  /** Fills rank r's `output` with the reduction of all ranks' `inputs[r]`. */
  reduceScatter<T extends TensorLike>(
    output: T,
    inputs: readonly Like<T>[],
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start("reduceScatter", options, (call) =>
      collectives.reduceScatter(call, output, inputs),
    );
  }
  reduceScatterSync<T extends TensorLike>(
    output: T,
    inputs: readonly Like<T>[],
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run("reduceScatter", options, (call) =>
      collectives.reduceScatter(call, output, inputs),
    );
  }

  /** Fills rank r's `output` with the r-th part of the reduction of all ranks' `input`. */
  reduceScatterSingle<T extends TensorLike>(
    output: T,
    input: Like<T>,
    options?: ReduceOptions<DTypeOf<T>>,
  ): Promise<void> {
    return this.#calls.start("reduceScatterSingle", options, (call) =>
      collectives.reduceScatterSingle(call, output, input),
    );
  }
  reduceScatterSingleSync<T extends TensorLike>(
    output: T,
    input: Like<T>,
    options?: Blocking<ReduceOptions<DTypeOf<T>>>,
  ): void {
    this.#calls.run("reduceScatterSingle", options, (call) =>
      collectives.reduceScatterSingle(call, output, input),
    );
  }

  /** Sends `inputs[r]` to rank r, and fills `outputs[r]` with what rank r sends. */
  allToAll<T extends TensorLike>(
    outputs: readonly Like<T>[],
    inputs: readonly T[],
    options?: CallOptions,
  ): Promise<void> {
    return this.#calls.start("allToAll", options, (call) =>
      collectives.allToAll(call, outputs, inputs),
    );
  }
  allToAllSync<T extends TensorLike>(
    outputs: readonly Like<T>[],
    inputs: readonly T[],
    options?: Blocking<CallOptions>,
  ): void {
    this.#calls.run("allToAll", options, (call) => collectives.allToAll(call, outputs, inputs));
  }

  /** `allToAll` on one tensor each way, cut equally or by the splits. */
  allToAllSingle<T extends TensorLike>(
    output: Like<T>,
    input: T,
    options?: SplitsOptions,
  ): Promise<void> {
    return this.#calls.start("allToAllSingle", options, (call) =>
      collectives.allToAllSingle(call, output, input),
    );
  }
  allToAllSingleSync<T extends TensorLike>(
    output: Like<T>,
    input: T,
    options?: Blocking<SplitsOptions>,
  ): void {
    this.#calls.run("allToAllSingle", options, (call) =>
      collectives.allToAllSingle(call, output, input),
    );
  }

  /** Completes once every rank has called it. */
  barrier(options?: CallOptions): Promise<void> {
    return this.#calls.start("barrier", options, collectives.barrier);
  }
  barrierSync(options?: Blocking<CallOptions>): void {
    this.#calls.run("barrier", options, collectives.barrier);
  }

  /** Sends `x` to the `recv` with the same tag on rank `to`. */
  send(x: TensorLike, to: number, options?: TagOptions): Promise<void> {
    return this.#calls.start("send", options, (call) => pointToPoint.send(call, x, to));
  }
  sendSync(x: TensorLike, to: number, options?: Blocking<TagOptions>): void {
    this.#calls.run("send", options, (call) => pointToPoint.send(call, x, to));
  }

  /** Fills `x` with a message of the same dtype and length, and gives its sender's rank. */
  recv(x: TensorLike, from: number | "any", options?: TagOptions): Promise<number> {
    return this.#calls.start(
      "recv",
      options,
      (call) => pointToPoint.recv(call, x, from),
      pointToPoint.senderOf,
    );
  }
  recvSync(x: TensorLike, from: number | "any", options?: Blocking<TagOptions>): number {
    return pointToPoint.senderOf(
      this.#calls.run("recv", options, (call) => pointToPoint.recv(call, x, from)),
    );
  }

  /** Starts sends and receives together, so that none waits for another. A rank may name itself. */
  batchSendRecv(batch: readonly SendOrRecv[], options?: CallOptions): Promise<void> {
    return this.#calls.start("batchSendRecv", options, (call) =>
      pointToPoint.batchSendRecv(call, batch),
    );
  }
  batchSendRecvSync(batch: readonly SendOrRecv[], options?: Blocking<CallOptions>): void {
    this.#calls.run("batchSendRecv", options, (call) => pointToPoint.batchSendRecv(call, batch));
  }

  /** Gives every rank a copy of `root`'s `value`. */
  broadcastObject<T>(value: T | null | undefined, root: number, options?: CallOptions): Promise<T> {
    return this.#calls.start(
      "broadcastObject",
      options,
      (call) => objects.broadcastObject(call, value, root),
      objects.oneReceived<T>,
    );
  }
  broadcastObjectSync<T>(
    value: T | null | undefined,
    root: number,
    options?: Blocking<CallOptions>,
  ): T {
    return objects.oneReceived<T>(
      this.#calls.run("broadcastObject", options, (call) =>
        objects.broadcastObject(call, value, root),
      ),
    );
  }

  /** Gives every rank's `value`, by rank. */
  allGatherObject<T>(value: T, options?: CallOptions): Promise<T[]> {
    return this.#calls.start(
      "allGatherObject",
      options,
      (call) => objects.allGatherObject(call, value),
      objects.allReceived<T>,
    );
  }
  allGatherObjectSync<T>(value: T, options?: Blocking<CallOptions>): T[] {
    return objects.allReceived<T>(
      this.#calls.run("allGatherObject", options, (call) => objects.allGatherObject(call, value)),
    );
  }

  /** Gives every rank's `value` on `root`, and `null` elsewhere. */
  gatherObject<T>(value: T, root: number, options?: CallOptions): Promise<T[] | null> {
    return this.#calls.start(
      "gatherObject",
      options,
      (call) => objects.gatherObject(call, value, root),
      objects.anyReceived<T>,
    );
  }
  gatherObjectSync<T>(value: T, root: number, options?: Blocking<CallOptions>): T[] | null {
    return objects.anyReceived<T>(
      this.#calls.run("gatherObject", options, (call) => objects.gatherObject(call, value, root)),
    );
  }

  /** Gives rank r a copy of `root`'s `values[r]`. */
  scatterObject<T>(values: readonly T[] | null, root: number, options?: CallOptions): Promise<T> {
    return this.#calls.start(
      "scatterObject",
      options,
      (call) => objects.scatterObject(call, values, root),
      objects.oneReceived<T>,
    );
  }
  scatterObjectSync<T>(
    values: readonly T[] | null,
    root: number,
    options?: Blocking<CallOptions>,
  ): T {
    return objects.oneReceived<T>(
      this.#calls.run("scatterObject", options, (call) =>
        objects.scatterObject(call, values, root),
      ),
    );
  }

  /** Sends `value` to a `recvObject` on rank `to`. */
  sendObject(value: unknown, to: number, options?: CallOptions): Promise<void> {
    return this.#calls.start("sendObject", options, (call) => objects.sendObject(call, value, to));
  }
  sendObjectSync(value: unknown, to: number, options?: Blocking<CallOptions>): void {
    this.#calls.run("sendObject", options, (call) => objects.sendObject(call, value, to));
  }

  /** Gives the next value that rank `from` sends with `sendObject`. */
  recvObject<T = unknown>(from: number, options?: CallOptions): Promise<T> {
    return this.#calls.start(
      "recvObject",
      options,
      (call) => objects.recvObject(call, from),
      objects.oneReceived<T>,
    );
  }
  recvObjectSync<T = unknown>(from: number, options?: Blocking<CallOptions>): T {
    return objects.oneReceived<T>(
      this.#calls.run("recvObject", options, (call) => objects.recvObject(call, from)),
    );
  }

  /** Blocks until a call that is already started has settled, and gives its result. */
  waitSync<T>(promise: Promise<T>): T {
    return waitSync(promise);
  }

  /** A group of `ranks`, in that order. Only they need call it; any other rank gets `null`. */
  newGroup(ranks: readonly number[]): Promise<ProcessGroup | null> {
    return this.#calls.compose("newGroup", async () => groupOf(this.#subgroups.of(ranks)));
  }

  /** A group of the ranks that pass the same color. Every rank calls it. */
  split(options: SplitOptions & { color: number }): Promise<ProcessGroup>;
  split(options: SplitOptions): Promise<ProcessGroup | null>;
  split(options: SplitOptions): Promise<ProcessGroup | null> {
    return this.#calls.compose("split", async () => groupOf(await this.#subgroups.split(options)));
  }

  /** Lays the ranks on a grid, the last axis innermost, and gives this rank's group along each axis. */
  mesh<Axis extends string>(
    axes: Readonly<Record<Axis, number>>,
  ): Promise<Record<Axis, ProcessGroup>> {
    return this.#calls.compose("mesh", async () => {
      const lines = await this.#subgroups.mesh(axes);
      const groups = lines.map(([axis, line]) => [axis, new ProcessGroup(line)]);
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
        checkShrink(this.#membership, options);
        this.#successor = shrink(this.#membership, options, () => this.#calls.completed).then(
          ({ membership, recovery }) => new ProcessGroup(membership, recovery),
        );
        this.#membership.shrinking = this.#successor;
      }
      return (await this.#successor) as ProcessGroup & { readonly recovery: Recovery };
    });
  }

  /**
   * Finishes what is pending, then ends this group and its children. It rejects only with a failure
   * that no call has reported.
   */
  close(): Promise<void> {
    return this.#calls.compose("close", async () => {
      const family = this.#membership.family();
      const intact = family.filter(({ failure }) => !failure);
      await this.#membership.close();
      // That the others miss this rank is their error. Here, in a `finally`, it would hide the cause.
      for (const { failure, world, worldRank } of intact) {
        const isOwnLeaving = failure?.worldRanks.every((rank) => rank === worldRank);
        if (isOwnLeaving && failure?.code === "ERR_DIST_PEER_LOST") world.seen(failure, true);
      }
      for (const { unreportedFailure } of family) if (unreportedFailure) throw unreportedFailure;
    });
  }

  /** Fails this group and its children at once, on every member, and ends them here. */
  abort(reason?: unknown): Promise<void> {
    return this.#membership.abort(reason);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

const groupOf = (membership: Membership | null): ProcessGroup | null =>
  membership && new ProcessGroup(membership);
