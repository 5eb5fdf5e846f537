// What all parallel layers share: their options, and moving between slices and dense weights.
import type { ProcessGroup } from "@rankwise/core";
import type * as tf from "@tensorflow/tfjs-core";
import { checkGroup, checkInteger, checkNoOtherOptions } from "../../../errors.js";
import { invalidArgument, show } from "../../../errors.js";
import type { Seed } from "../../../random.js";
import { checkFloatTensor } from "../../adapter.js";
import { checkName, Parameter, type ParameterOptions } from "../parameter.js";

export interface LayerOptions {
  /** The tensor-parallel group. */
  group: ProcessGroup;
  /** Unique in the whole model. */
  name: string;
  /** With `name`, it fixes the dense weights, whatever the group's size. Defaults to 0. */
  seed?: Seed | undefined;
}

export interface SequenceParallelOption {
  /** Whether activations between layers are split along their first axis, the sequence. */
  sequenceParallel?: boolean | undefined;
}

/** The base of the tensor-parallel layers: a name, and parameters that may be split over a group. */
export abstract class ParallelLayer {
  readonly name: string;
  protected readonly group: ProcessGroup;
  readonly #seed: Seed | undefined;
  readonly #parameters = new Map<string, Parameter>();

  constructor({ group, name, seed, ...others }: LayerOptions) {
    checkNoOtherOptions(new.target.name, others);
    this.name = checkName(name);
    this.group = checkGroup(group);
    this.#seed = seed;
  }

  /** Runs the forward pass. Every rank of the group calls it. */
  abstract apply(x: tf.Tensor): tf.Tensor;

  /** The layer's weights, for a pipeline's stage or a checkpoint. */
  get parameters(): Parameter[] {
    return [...this.#parameters.values()];
  }

  /** Takes this rank's slices of `{ weight, bias }`. */
  loadDense(weights: Readonly<Record<string, tf.Tensor>>): void {
    const [own, given] = [[...this.#parameters.keys()], Object.keys(weights ?? {})];
    if (own.length !== given.length || !own.every((key) => given.includes(key))) {
      throw invalidArgument(`"${this.name}" has ${show(own)}, but was given ${show(given)}`);
    }
    for (const [key, parameter] of this.#parameters) parameter.load(weights[key]!);
  }

  /** The dense `{ weight, bias }`, in new tensors. Every rank of the group calls it. */
  gatherDense(): Record<string, tf.Tensor> {
    return Object.fromEntries([...this.#parameters].map(([key, own]) => [key, own.gather()]));
  }

  /** Frees the layer's variables. */
  dispose(): void {
    for (const { variable } of this.parameters) variable.dispose();
  }

  /** Makes a parameter of this layer. `axis` is the one to split over the group, if any. */
  protected addParameter(
    key: string,
    { axis, ...options }: Pick<ParameterOptions, "shape" | "mean" | "std"> & { axis?: number },
  ): Parameter {
    const split = axis === undefined ? undefined : { group: this.group, axis };
    const name = `${this.name}.${key}`;
    this.#parameters.set(key, new Parameter({ ...options, name, split, seed: this.#seed }));
    return this.#parameters.get(key)!;
  }

  /** Checks a size, which the group must be able to share equally if it is `split`. */
  protected checkSize(option: string, size: number, { split = false } = {}): void {
    checkInteger(`${option} of "${this.name}"`, size, 1);
    if (split && size % this.group.size !== 0) {
      throw invalidArgument(
        `${option} of "${this.name}" is ${size}, which ${this.group.size} ranks cannot share equally`,
      );
    }
  }

  /** Throws unless `x` is a float tensor whose last axis has `features` elements. */
  protected checkInput(x: tf.Tensor, features: number, sequenceParallel = false): void {
    checkFloatTensor(x);
    if (x.shape.at(-1) === features && (x.rank > 1 || !sequenceParallel)) return;
    const expected = `[${sequenceParallel ? "sequence, " : ""}..., ${features}]`;
    throw invalidArgument(`"${this.name}" takes ${expected} on each rank, not ${show(x.shape)}`);
  }
}
