// What data parallelism needs from a `tf.LayersModel`, without importing the layers package.
import type * as tf from "@tensorflow/tfjs-core";

interface Layer {
  getClassName(): string;
  call(inputs: tf.Tensor | tf.Tensor[], kwargs: never): unknown;
}

export interface Model {
  readonly layers: readonly Layer[];
  readonly trainableWeights: readonly { read(): tf.Tensor }[];
  readonly nonTrainableWeights: readonly { read(): tf.Tensor }[];
  optimizer: tf.Optimizer;
}

/** Runs `f`, and counts the rows that enter the model meanwhile: `undefined` if it is never called. */
export function countingSamples<R>(model: Model | undefined, f: () => R): [R, number | undefined] {
  // `fit` tells its optimizer nothing about the batch, but every batch passes the first layer.
  const layer = model?.layers.find((candidate) => candidate.getClassName() !== "InputLayer");
  if (!layer) return [f(), undefined];
  let samples: number | undefined;
  const own = Object.getOwnPropertyDescriptor(layer, "call");
  const call = layer.call.bind(layer);
  layer.call = (inputs, kwargs) => {
    samples = (samples ?? 0) + ([inputs].flat()[0]!.shape[0] ?? 1);
    return call(inputs, kwargs);
  };
  try {
    return [f(), samples];
  } finally {
    if (own) Object.defineProperty(layer, "call", own);
    else Reflect.deleteProperty(layer, "call");
  }
}
