// Each differentiable collective: its call on the group, then the collective that is its backward.
import type { ProcessGroup } from "@rankwise/core";
import type { AutodiffAdapter, Elements, Shape } from "../adapter.js";
import { checkGroup, countsRefusals, invalidArgument } from "../errors.js";
import { backwardOptions } from "./options.js";
import type {
  AxisOptions,
  CollectiveOptions,
  MessageOptions,
  ReductionOptions,
  RowSplitsOptions,
  ShapesOptions,
} from "./options.js";
import { checkDifferentiable, gradientUnder, needsInputs } from "./reduce-op.js";
import {
  checkAxis,
  checkOnePerRank,
  checkShape,
  checkSplits,
  equalShare,
  partByPart,
  sizeOf,
  total,
} from "./shapes.js";

/**
 * Blocking collectives that leave their inputs alone and return new tensors. The gradient is that of
 * the sum of all ranks' losses. Every backward is made of these same methods, so it has one in turn.
 */
export class Collectives<T> {
  readonly group: ProcessGroup;
  readonly #adapter: AutodiffAdapter<T>;

  constructor(adapter: AutodiffAdapter<T>, group: ProcessGroup) {
    this.group = checkGroup(group);
    this.#adapter = adapter;
  }

  /** The reduction of all ranks' `x`. */
  @countsRefusals
  allReduce(x: T, options: ReductionOptions = {}): T {
    checkDifferentiable(options.op);
    const elements = this.#adapter.read(x);
    this.group.allReduceSync(elements, options);
    const y = this.#adapter.create(elements, this.#adapter.shape(x));
    this.#record("allReduce", [x], [y], options, ([dy], back) => [this.allReduce(dy!, back)]);
    return y;
  }

  /** The reduction of all ranks' `x` on `root`, and `null` elsewhere. */
  @countsRefusals
  reduce(x: T, root: number, options: ReductionOptions = {}): T | null {
    checkDifferentiable(options.op);
    const elements = this.#adapter.read(x);
    const shape = this.#adapter.shape(x);
    this.group.reduceSync(elements, root, options);
    const ys = this.group.rank === root ? [this.#adapter.create(elements, shape)] : [];
    this.#record("reduce", [x], ys, options, ([dy], back) => [
      this.broadcast(dy ?? this.#zeros(shape), root, back),
    ]);
    return ys[0] ?? null;
  }

  /** A copy of `root`'s `x`. Elsewhere `x` gives only the shape, and its gradient is zero. */
  @countsRefusals
  broadcast(x: T, root: number, options: CollectiveOptions = {}): T {
    const elements = this.#adapter.read(x);
    const shape = this.#adapter.shape(x);
    this.group.broadcastSync(elements, root, options);
    const y = this.#adapter.create(elements, shape);
    this.#record("broadcast", [x], [y], options, ([dy], back) => [
      this.reduce(dy!, root, back) ?? this.#zeros(shape),
    ]);
    return y;
  }

  /** Every rank's `x`, by rank. Shapes may differ. */
  @countsRefusals
  allGather(x: T, { shapes, ...options }: ShapesOptions = {}): T[] {
    const input = this.#adapter.read(x);
    shapes ??= this.group.allGatherObjectSync(this.#adapter.shape(x), options);
    const ys = this.#receiveEach(shapes, (into) => this.group.allGatherSync(into, input, options));
    this.#record("allGather", [x], ys, options, (dys, back) => [this.reduceScatter(dys, back)]);
    return ys;
  }

  /** On rank r, the reduction of all ranks' `xs[r]`. Shapes may differ by r. */
  @countsRefusals
  reduceScatter(xs: readonly T[], options: ReductionOptions = {}): T {
    checkDifferentiable(options.op);
    const { inputs, shapes } = this.#readEach(xs);
    const y = this.#receive(shapes[this.group.rank]!, (into) =>
      this.group.reduceScatterSync(into, inputs, options),
    );
    this.#record("reduceScatter", xs, [y], options, ([dy], back) =>
      this.allGather(dy!, { ...back, shapes }),
    );
    return y;
  }

  /** Every rank's `x`, all of one shape, joined along `axis` in rank order. */
  @countsRefusals
  allGatherSingle(x: T, { axis = 0, ...options }: AxisOptions = {}): T {
    const { size } = this.group;
    const input = this.#adapter.read(x);
    const part = this.#adapter.shape(x);
    axis = checkAxis(part, axis);
    const y = this.#receive(part.with(axis, part[axis]! * size), (into) =>
      this.group.allGatherSingleSync(partByPart(into, part, axis, size), input, options),
    );
    this.#record("allGatherSingle", [x], [y], options, ([dy], back) => [
      this.reduceScatterSingle(dy!, { ...back, axis }),
    ]);
    return y;
  }

  /** On rank r, the r-th part along `axis` of the reduction of all ranks' `x`. */
  @countsRefusals
  reduceScatterSingle(x: T, { axis = 0, ...options }: AxisOptions & ReductionOptions = {}): T {
    checkDifferentiable(options.op);
    const { size } = this.group;
    const input = this.#adapter.read(x);
    const whole = this.#adapter.shape(x);
    axis = checkAxis(whole, axis);
    const part = whole.with(axis, equalShare(whole, axis, size));
    const y = this.#receive(part, (into) =>
      this.group.reduceScatterSingleSync(into, partByPart(input, part, axis, size), options),
    );
    this.#record("reduceScatterSingle", [x], [y], options, ([dy], back) => [
      this.allGatherSingle(dy!, { ...back, axis }),
    ]);
    return y;
  }

  /** Every rank's `x` on `root`, and `null` elsewhere. Shapes may differ. */
  @countsRefusals
  gather(x: T, root: number, { shapes, ...options }: ShapesOptions = {}): T[] | null {
    const input = this.#adapter.read(x);
    const shape = this.#adapter.shape(x);
    const expected = shapes ?? this.group.gatherObjectSync(shape, root, options);
    const call = (into: Elements[] | null) => this.group.gatherSync(into, input, root, options);
    const ys = this.group.rank === root ? this.#receiveEach(expected!, call) : null;
    if (!ys) call(null);
    this.#record("gather", [x], ys ?? [], options, (dys, back) => [
      this.scatter(shape, dys, root, back),
    ]);
    return ys;
  }

  /** On rank r, `root`'s `xs[r]`, which has the given shape. Elsewhere `xs` is ignored. */
  @countsRefusals
  scatter(shape: Shape, xs: readonly T[] | null, root: number, options: CollectiveOptions = {}): T {
    const isRoot = this.group.rank === root;
    const { inputs, shapes } = isRoot ? this.#readEach(xs) : { inputs: null, shapes: [] };
    const y = this.#receive(shape, (into) => this.group.scatterSync(into, inputs, root, options));
    this.#record(
      "scatter",
      isRoot ? xs! : [],
      [y],
      options,
      ([dy], back) => this.gather(dy!, root, { ...back, shapes }) ?? [],
    );
    return y;
  }

  /** Sends `xs[r]` to rank r, and gives what each rank sent here. Shapes may differ. */
  @countsRefusals
  allToAll(xs: readonly T[], { shapes, ...options }: ShapesOptions = {}): T[] {
    const { inputs, shapes: sent } = this.#readEach(xs);
    shapes ??= this.#transpose(sent, options);
    const ys = this.#receiveEach(shapes, (into) => this.group.allToAllSync(into, inputs, options));
    this.#record("allToAll", xs, ys, options, (dys, back) =>
      this.allToAll(dys, { ...back, shapes: sent }),
    );
    return ys;
  }

  /** `allToAll` on the rows of `x`, its slices along axis 0. */
  @countsRefusals
  allToAllSingle(x: T, { inputSplits, outputSplits, ...options }: RowSplitsOptions = {}): T {
    const { size } = this.group;
    const input = this.#adapter.read(x);
    const shape = this.#adapter.shape(x);
    checkAxis(shape, 0);
    const sent = inputSplits
      ? checkSplits("inputSplits", inputSplits, size)
      : Array<number>(size).fill(equalShare(shape, 0, size));
    if (total(sent) !== shape[0]) {
      throw invalidArgument(`inputSplits add up to ${total(sent)}, but x has ${shape[0]} rows`);
    }
    outputSplits ??= inputSplits ? this.#transpose(sent, options) : sent;
    const received = checkSplits("outputSplits", outputSplits, size);
    const inElements = (splits: number[]) => splits.map((rows) => sizeOf(shape.with(0, rows)));
    const y = this.#receive(shape.with(0, total(received)), (into) =>
      this.group.allToAllSingleSync(into, input, {
        ...options,
        inputSplits: inElements(sent),
        outputSplits: inElements(received),
      }),
    );
    this.#record("allToAllSingle", [x], [y], options, ([dy], back) => [
      this.allToAllSingle(dy!, { ...back, inputSplits: received, outputSplits: sent }),
    ]);
    return y;
  }

  /** Sends `x` to a `recv` on rank `to`, which sends its gradient back. */
  send(x: T, to: number, options: MessageOptions = {}): void {
    this.group.sendSync(this.#adapter.read(x), to, options);
    const shape = this.#adapter.shape(x);
    const { tag } = options;
    this.#record("send", [x], [], options, (_, back) => [this.recv(shape, to, { ...back, tag })]);
  }

  /** The tensor of the given shape that rank `from` sends. */
  recv(shape: Shape, from: number | "any", options: MessageOptions = {}): T {
    let sender: number;
    const y = this.#receive(shape, (into) => (sender = this.group.recvSync(into, from, options)));
    const { tag } = options;
    this.#record("recv", [], [y], options, ([dy], back) => {
      this.send(dy!, sender, { ...back, tag });
      return [];
    });
    return y;
  }

  /** `adjoint` is the backward of the call, were its op a sum. */
  #record(
    name: string,
    inputs: readonly T[],
    outputs: readonly T[],
    options: ReductionOptions,
    adjoint: (gradients: T[], options: CollectiveOptions) => T[],
  ): void {
    const { op } = options;
    const back = backwardOptions(options);
    this.#adapter.record({
      name,
      inputs,
      outputs,
      saved: needsInputs(op) ? inputs : [],
      backward: (gradients, saved) =>
        adjoint(gradients, back).map((gradient, index) =>
          gradientUnder(this.#adapter, this, { ...back, op }, gradient, saved[index]),
        ),
    });
  }

  #readEach(xs: readonly T[] | null): { inputs: Elements[]; shapes: Shape[] } {
    const list = checkOnePerRank("the list of tensors", xs, this.group.size);
    return {
      inputs: list.map((x) => this.#adapter.read(x)),
      shapes: list.map((x) => this.#adapter.shape(x)),
    };
  }

  #receive(shape: Shape, fill: (into: Elements) => unknown): T {
    const elements = this.#adapter.allocate(sizeOf(checkShape(shape)));
    fill(elements);
    return this.#adapter.create(elements, shape);
  }

  #receiveEach(shapes: readonly Shape[], fill: (into: Elements[]) => void): T[] {
    const outputs = checkOnePerRank("shapes", shapes, this.group.size).map((shape) =>
      this.#adapter.allocate(sizeOf(checkShape(shape))),
    );
    fill(outputs);
    return outputs.map((elements, rank) => this.#adapter.create(elements, shapes[rank]!));
  }

  #zeros(shape: Shape): T {
    return this.#adapter.create(this.#adapter.allocate(sizeOf(shape)), shape);
  }

  /** From a value for each rank to each rank's value for this one. */
  #transpose<V>(values: V[], options: CollectiveOptions): V[] {
    return this.group.allGatherObjectSync(values, options).map((row) => row[this.group.rank]!);
  }
}
