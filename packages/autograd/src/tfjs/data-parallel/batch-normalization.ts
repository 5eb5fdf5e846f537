// Batch normalization by the statistics of all ranks' batches together, as PyTorch's SyncBatchNorm.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
/** @ts-ignore A program that has only tfjs-core must still compile. */
import type { layers, LayerVariable } from "@tensorflow/tfjs-layers";
import { poolGradients, poolMoments, type Moments } from "../../data-parallel/batch-statistics.js";
import { checkGroup, invalidArgument } from "../../errors.js";
import { refuseSecondDerivative } from "../model-parallel/operation.js";
import { record, untaped } from "../tape.js";
import { alias, valuesOf } from "../values.js";
import { allLayers, type Model } from "./model.js";

export type SyncBatchNormalizationOptions = NonNullable<
  Parameters<typeof layers.batchNormalization>[0]
> & {
  /** The ranks that share a batch: that of `distributedOptimizer`. */
  group: ProcessGroup;
};

/** The private fields of TensorFlow.js's own layer. */
interface Fields {
  axis: number;
  epsilon: number;
  momentum: number;
  gamma?: LayerVariable;
  beta?: LayerVariable;
  movingMean: LayerVariable;
  movingVariance: LayerVariable;
}

/** Moves between an input and a value for each of its channels. */
class Channels {
  /** The number of values in each channel. */
  readonly count: number;
  /** The shape of a tensor with a value for each channel, which broadcasts over the input. */
  readonly #shape: number[];
  readonly #length: number;
  readonly #otherAxes: number[];

  constructor({ shape, rank, size }: tf.Tensor, axis: number) {
    const own = axis < 0 ? axis + rank : axis;
    this.#length = shape[own]!;
    this.#otherAxes = [...shape.keys()].filter((other) => other !== own);
    this.count = size / this.#length;
    this.#shape = shape.map((length, other) => (other === own ? length : 1));
  }

  sum(x: tf.Tensor): Float64Array {
    if (this.count === 0) return new Float64Array(this.#length);
    return Float64Array.from(valuesOf(tf.sum(x, this.#otherAxes)));
  }

  /** Each channel's mean, or zeros if the input is empty. */
  mean(x: tf.Tensor): Float64Array {
    return this.sum(x).map((sum) => sum / Math.max(1, this.count));
  }

  tensor(values: ArrayLike<number>): tf.Tensor {
    return tf.tensor(Float32Array.from(values), this.#shape);
  }
}

/** Subtracts this rank's own mean in two steps, the second for what float32 lost of a large one. */
function centre(x: tf.Tensor, channels: Channels): { centred: tf.Tensor; moments: Moments } {
  const rough = channels.mean(x).map(Math.fround);
  const shifted = tf.sub(x, channels.tensor(rough));
  const rest = channels.mean(shifted);
  const centred = tf.sub(shifted, channels.tensor(rest));
  const mean = rough.map((value, c) => value + rest[c]!);
  const variance = channels.mean(tf.square(centred));
  return { centred, moments: { count: channels.count, mean, variance } };
}

/** Gives `x` a mean of 0 and a variance of 1 over the whole batch, whose moments it also returns. */
function standardize(group: ProcessGroup, x: tf.Tensor, channels: Channels, epsilon: number) {
  const { centred, moments: own } = centre(x, channels);
  const whole = poolMoments(group, own);
  const offset = own.mean.map((mean, c) => mean - whole.mean[c]!);
  const scale = whole.variance.map((variance) => 1 / Math.sqrt(variance + epsilon));
  const z = tf.mul(tf.add(centred, channels.tensor(offset)), channels.tensor(scale));
  return { z, scale, whole };
}

function updateMovingAverage(average: LayerVariable, latest: Float64Array, momentum: number): void {
  const values = valuesOf(average.read()).map(
    (old, c) => old + (latest[c]! - old) * (1 - momentum),
  );
  average.write(tf.tensor(values));
}

/** Gamma and beta are part of this one step, because TensorFlow.js's own gradients fail on an empty batch. */
function normalize(group: ProcessGroup, layer: Fields, x: tf.Tensor): tf.Tensor {
  const channels = new Channels(x, layer.axis);
  const [gamma, beta] = [layer.gamma?.read(), layer.beta?.read()];
  const gains = gamma && valuesOf(gamma);
  const { y, z, scale, whole } = untaped(() => {
    const standard = standardize(group, x, channels, layer.epsilon);
    if (standard.whole.count > 0) {
      updateMovingAverage(layer.movingMean, standard.whole.mean, layer.momentum);
      updateMovingAverage(layer.movingVariance, standard.whole.variance, layer.momentum);
    }
    const scaled = gains ? tf.mul(standard.z, channels.tensor(gains)) : alias(standard.z);
    return { ...standard, y: beta ? tf.add(scaled, channels.tensor(valuesOf(beta))) : scaled };
  });

  // dx = gamma · scale · (dy − mean(dy) − z · mean(dy · z)), with both means over the whole batch.
  function backward(dy: tf.Tensor, savedZ: tf.Tensor): tf.Tensor[] {
    refuseSecondDerivative("syncBatchNormalization");
    const [dBeta, dGamma] = [channels.sum(dy), channels.sum(tf.mul(dy, savedZ))];
    const sums = poolGradients(group, [...dBeta, ...dGamma], dy.shape[0]!);
    const means = sums.map((sum) => sum / whole.count);
    const intercept = channels.tensor(means.subarray(0, scale.length));
    const slope = channels.tensor(means.subarray(scale.length));
    const factor = channels.tensor(scale.map((value, c) => value * (gains?.[c] ?? 1)));
    const dx = tf.mul(tf.sub(tf.sub(dy, intercept), tf.mul(savedZ, slope)), factor);
    const dWeights = [gamma && dGamma, beta && dBeta].filter((own) => own !== undefined);
    return [dx, ...dWeights.map((own) => tf.tensor(Float32Array.from(own)))];
  }
  record({
    name: "syncBatchNormalization",
    inputs: [x, gamma, beta].filter((input) => input !== undefined),
    outputs: [y],
    saved: [z],
    backward: ([dy], [savedZ]) => backward(dy!, savedZ!),
  });
  return y;
}

const groupsByLayer = new WeakMap<object, ProcessGroup>();

/** The groups over which a model's layers pool their statistics. */
export const statisticsGroupsOf = (model: Model | undefined): ProcessGroup[] => [
  ...new Set(allLayers(model).flatMap((layer) => groupsByLayer.get(layer) ?? [])),
];

/** Has the layers that pool their statistics over `from` use `to` instead. */
export function moveStatistics(
  model: Model | undefined,
  from: ProcessGroup,
  to: ProcessGroup,
): void {
  for (const layer of allLayers(model))
    if (groupsByLayer.get(layer) === from) groupsByLayer.set(layer, to);
}

/**
 * Like `tf.layers.batchNormalization`, but in training its statistics are those of all ranks' batches
 * together, so every rank of `group` must run each training pass, or have joined. Inference does not communicate, and a
 * saved model has an ordinary BatchNormalization in its place.
 */
export function syncBatchNormalization(options: SyncBatchNormalizationOptions): layers.Layer {
  const { group, ...args } = { ...options };
  checkGroup(group);
  // The layers package is optional, so its class comes from the registry that it fills when imported.
  const [BatchNormalization] =
    tf.serialization.SerializationMap.getMap().classNameMap.BatchNormalization ?? [];
  if (!BatchNormalization) {
    throw invalidArgument(
      'syncBatchNormalization needs the layers of TensorFlow.js: import "@tensorflow/tfjs" or "@tensorflow/tfjs-layers" first',
    );
  }
  const layer = new BatchNormalization(args) as layers.Layer;
  groupsByLayer.set(layer, group);
  const infer = layer.call.bind(layer);
  layer.call = (inputs, kwargs) =>
    kwargs.training
      ? tf.tidy(() =>
          normalize(groupsByLayer.get(layer)!, layer as unknown as Fields, [inputs].flat()[0]!),
        )
      : infer(inputs, kwargs);
  return layer;
}
