// Linear layers, `x · weight + bias`, whose weight of shape [inFeatures, outFeatures] is split over a group.
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument } from "../../../errors.js";
import { differentiable } from "../../differentiable.js";
import {
  copyToTensorParallelRegion,
  gatherFromTensorParallelRegion,
  scatterToTensorParallelRegion,
} from "../mappings.js";
import type { Parameter } from "../parameter.js";
import { ParallelLayer, type LayerOptions, type SequenceParallelOption } from "./layer.js";
import { addBias, regionOf, project } from "./project.js";

export interface LinearOptions extends LayerOptions {
  inFeatures: number;
  outFeatures: number;
  /** Defaults to true. */
  bias?: boolean | undefined;
  /** The deviation of the first weights. Defaults to 1 / √inFeatures. */
  std?: number | undefined;
}

export interface ColumnParallelOptions extends LinearOptions, SequenceParallelOption {
  /** Whether every rank gets all output features, not just its own. */
  gatherOutput?: boolean | undefined;
}

export interface RowParallelOptions extends LinearOptions, SequenceParallelOption {
  /** Whether the input has all features, not just this rank's own. */
  scatterInput?: boolean | undefined;
}

/** The base of the linear layers, whose `weight` has the dense shape [inFeatures, outFeatures]. */
export abstract class ParallelLinear extends ParallelLayer {
  readonly weight: Parameter;
  readonly bias: Parameter | undefined;
  protected readonly inFeatures: number;

  constructor(
    by: "rows" | "columns",
    { inFeatures, outFeatures, bias = true, std = inFeatures ** -0.5, ...options }: LinearOptions,
  ) {
    super(options);
    this.checkSize("inFeatures", inFeatures, { split: by === "rows" });
    this.checkSize("outFeatures", outFeatures, { split: by === "columns" });
    this.inFeatures = inFeatures;
    const shape = [inFeatures, outFeatures];
    this.weight = this.addParameter("weight", { shape, std, axis: by === "rows" ? 0 : 1 });
    this.bias = bias
      ? this.addParameter("bias", { shape: [outFeatures], ...(by === "columns" && { axis: 0 }) })
      : undefined;
  }

  /** Adds the bias to rows that only this rank has, so the bias's gradient is summed over the ranks. */
  protected addSharedBias(y: tf.Tensor): tf.Tensor {
    return addBias(y, this.bias && copyToTensorParallelRegion(this.bias.variable, this.group));
  }
}

function refuseBoth(name: string, option: string): never {
  throw invalidArgument(`"${name}" cannot take both ${option} and sequenceParallel`);
}

/** A linear layer whose output features are split over the ranks. It precedes a `RowParallelLinear`. */
export class ColumnParallelLinear extends ParallelLinear {
  readonly #gatherOutput: boolean;
  readonly #sequenceParallel: boolean;

  constructor({ gatherOutput = false, sequenceParallel = false, ...rest }: ColumnParallelOptions) {
    if (gatherOutput && sequenceParallel) refuseBoth(rest.name, "gatherOutput");
    super("columns", rest);
    this.#gatherOutput = gatherOutput;
    this.#sequenceParallel = sequenceParallel;
  }

  /** This rank's output features, or all of them with `gatherOutput`. */
  apply(x: tf.Tensor): tf.Tensor {
    this.checkInput(x, this.inFeatures, this.#sequenceParallel);
    return tf.tidy(() => {
      const region = regionOf(this.group, this.#sequenceParallel);
      const y = addBias(project(x, this.weight.variable, { region }), this.bias?.variable);
      return this.#gatherOutput ? gatherFromTensorParallelRegion(y, this.group) : y;
    });
  }
}

/** A linear layer whose input features are split over the ranks, whose products are summed. */
export class RowParallelLinear extends ParallelLinear {
  readonly #scatterInput: boolean;
  readonly #sequenceParallel: boolean;

  constructor({ scatterInput = false, sequenceParallel = false, ...rest }: RowParallelOptions) {
    if (scatterInput && sequenceParallel) refuseBoth(rest.name, "scatterInput");
    super("rows", rest);
    this.#scatterInput = scatterInput;
    this.#sequenceParallel = sequenceParallel;
  }

  /** The whole output, from this rank's input features, or from all with `scatterInput`. */
  apply(x: tf.Tensor): tf.Tensor {
    const { group, inFeatures } = this;
    this.checkInput(x, inFeatures / (this.#scatterInput ? 1 : group.size), this.#sequenceParallel);
    return tf.tidy(() => {
      const own = this.#scatterInput ? scatterToTensorParallelRegion(x, group) : x;
      const y = regionOf(group, this.#sequenceParallel).leave(project(own, this.weight.variable));
      return this.#sequenceParallel ? this.addSharedBias(y) : addBias(y, this.bias?.variable);
    });
  }
}

/**
 * A linear layer split by rows, to which each rank brings its own batch, of any size, and gets that
 * batch's output. Gradients are those of the sum of all ranks' losses.
 */
export class RowShardedLinear extends ParallelLinear {
  constructor(options: LinearOptions) {
    super("rows", options);
  }

  /** The whole output for this rank's own batch. */
  apply(x: tf.Tensor): tf.Tensor {
    this.checkInput(x, this.inFeatures);
    const ops = differentiable(this.group);
    const call = { label: this.name };
    return tf.tidy(() => {
      // TensorFlow.js has no gradient for a split into one part.
      const columns = this.group.size > 1 ? tf.split(x, this.group.size, x.rank - 1) : [x];
      const batches = ops.allToAll(columns, call);
      const products = batches.map((batch) => project(batch, this.weight.variable));
      return this.addSharedBias(ops.reduceScatter(products, call));
    });
  }
}
