// A weight of the dense model, of which this rank holds all or a slice.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../../adapter.js";
import { shareOf, type Block } from "../../blocks.js";
import { checkGroup, checkNoOtherOptions, invalidArgument, show } from "../../errors.js";
import { checkSeed, normalBlock, type Seed } from "../../random.js";
import { checkAxis, checkShape } from "../../rules/shapes.js";
import { checkFloatTensor } from "../adapter.js";
import { differentiable } from "../differentiable.js";
import { untaped } from "../tape.js";
import { alias } from "../values.js";

export interface ParameterOptions {
  /** Unique in the whole model. It names the weight in checkpoints, and with `seed` fixes its values. */
  name: string;
  /** The dense shape. */
  shape: Shape;
  /** Gives each rank of `group` a run of `axis`. Without it, every rank holds the whole weight. */
  split?: { group: ProcessGroup; axis: number } | undefined;
  /** The first values are normal with this mean and deviation. Both default to 0. */
  mean?: number | undefined;
  std?: number | undefined;
  /** Defaults to 0. */
  seed?: Seed | undefined;
}

export function checkName(name: string): string {
  if (typeof name === "string" && name !== "") return name;
  throw invalidArgument(`name must be a non-empty string, but is ${show(name)}`);
}

function ownBlock(name: string, shape: Shape, split: ParameterOptions["split"]): Block {
  const offset = shape.map(() => 0);
  if (!split) return { offset, shape };
  const { group, axis } = split;
  if (shape[axis]! < group.size) {
    throw invalidArgument(
      `axis ${axis} of "${name}" has length ${shape[axis]}, too short for ${group.size} ranks`,
    );
  }
  const { start, length } = shareOf(shape[axis]!, group);
  return { offset: offset.with(axis, start), shape: shape.with(axis, length) };
}

/** TensorFlow.js wants names that are unique in the process, which may hold a model twice. */
function unusedName(name: string): string {
  const isTaken = Object.hasOwn(tf.engine().registeredVariables, name);
  return isTaken ? unusedName(`${name}'`) : name;
}

/** A weight of the dense model, of which this rank holds all or a slice. */
export class Parameter {
  readonly name: string;
  /** The dense shape. */
  readonly shape: Shape;
  readonly split: ParameterOptions["split"];
  /** This rank's slice. */
  readonly variable: tf.Variable;
  /** Where the slice starts in the dense weight. */
  readonly offset: readonly number[];

  constructor({ name, shape, split, mean = 0, std = 0, seed = 0, ...others }: ParameterOptions) {
    checkNoOtherOptions("Parameter", others);
    if (!Number.isFinite(mean) || !Number.isFinite(std) || std < 0) {
      throw invalidArgument(`"${name}" cannot start at mean ${show(mean)} and std ${show(std)}`);
    }
    this.name = checkName(name);
    this.shape = [...checkShape(shape)];
    this.split = split && { group: checkGroup(split.group), axis: checkAxis(shape, split.axis) };
    const block = ownBlock(name, shape, this.split);
    const values = normalBlock(`${checkSeed(seed)}/${name}`, block, mean, std);
    this.offset = block.offset;
    this.variable = tf.tidy(() =>
      tf.variable(tf.tensor(values, [...block.shape]), true, unusedName(name)),
    );
  }

  /** Takes this rank's slice of a dense weight. */
  load(dense: tf.Tensor): void {
    checkFloatTensor(dense);
    if (!tf.util.arraysEqual(dense.shape, [...this.shape])) {
      throw invalidArgument(
        `"${this.name}" has shape ${show(this.shape)}, but was given ${show(dense.shape)}`,
      );
    }
    const { variable, offset, split } = this;
    tf.tidy(() => variable.assign(split ? tf.slice(dense, [...offset], variable.shape) : dense));
  }

  /** The dense weight, or the dense form of a tensor that is split like it, such as its gradient. */
  gather(slice: tf.Tensor = this.variable): tf.Tensor {
    return untaped(() =>
      tf.tidy(() => {
        if (!this.split) return alias(slice);
        const slices = differentiable(this.split.group).allGather(slice, { label: this.name });
        return tf.concat(slices, this.split.axis);
      }),
    );
  }
}

/** The list without repeats. Refuses two parameters of one name. */
export function distinctParameters(parameters: readonly Parameter[]): Parameter[] {
  if (!Array.isArray(parameters) || !parameters.every((entry) => entry instanceof Parameter)) {
    throw invalidArgument(`parameters must be an array of Parameter, but is ${show(parameters)}`);
  }
  const byName = new Map<string, Parameter>();
  for (const parameter of parameters) {
    if ((byName.get(parameter.name) ?? parameter) !== parameter) {
      throw invalidArgument(
        `two parameters are named "${parameter.name}": rename one, or use one object in both places`,
      );
    }
    byName.set(parameter.name, parameter);
  }
  return [...byName.values()];
}
