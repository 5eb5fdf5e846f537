// What data parallelism needs from a `tf.LayersModel`, without importing the layers package.
import type * as tf from "@tensorflow/tfjs-core";
import { invalidArgument, show } from "../../errors.js";

export interface Weight {
  /** Gives the weight's variable. */
  read(): tf.Tensor;
}

export interface Layer {
  /** Of a model that serves as a layer. */
  readonly layers?: readonly Layer[];
  /** The layer's class, such as `"Dense"`. */
  getClassName(): string;
  /** Runs the layer's forward pass. */
  call(inputs: tf.Tensor | tf.Tensor[], kwargs: never): unknown;
}

export interface Model {
  readonly layers: readonly Layer[];
  readonly trainableWeights: readonly Weight[];
  readonly nonTrainableWeights: readonly Weight[];
  optimizer: tf.Optimizer;
}

export function checkModel(model: Model | undefined): void {
  if (model === undefined || Array.isArray(model?.trainableWeights)) return;
  throw invalidArgument(`model must be a tf.LayersModel, but is ${show(model)}`);
}

export const variablesOf = (weights: readonly Weight[] = []): tf.Variable[] =>
  weights.map((weight) => weight.read() as tf.Variable);

/** The members in which TensorFlow.js's models, wrappers and recurrent layers hold other layers. */
const INNER_LAYERS = ["layers", "layer", "forwardLayer", "backwardLayer", "cell", "cells"];

/** The model or layer itself, and every layer within it. */
export function allLayers(layer: object | undefined): object[] {
  if (typeof layer !== "object" || !layer || !("trainableWeights" in layer)) return [];
  const inner = INNER_LAYERS.flatMap((key) => Reflect.get(layer, key) as object | undefined);
  return [layer, ...inner.flatMap(allLayers)];
}

/** The weights that were made to be trained, frozen or not. The others are statistics. */
export const parametersOf = (model: Model | undefined): tf.Variable[] =>
  allLayers(model).flatMap((layer) =>
    variablesOf(Reflect.get(layer, "_trainableWeights") as Weight[]),
  );

/** The first layer, and the first within it: a `Sequential` skips a model that it starts with. */
function firstLayers({ layers }: Pick<Layer, "layers">): Layer[] {
  const first = layers?.find((layer) => layer.getClassName() !== "InputLayer");
  return first ? [first, ...firstLayers(first)] : [];
}

/** Tells `onRows` the size of each batch that `layer` is called on. Gives the way to stop. */
function watchRows(layer: Layer, onRows: (rows: number) => void): () => void {
  const own = Object.getOwnPropertyDescriptor(layer, "call");
  const call = layer.call.bind(layer);
  layer.call = (inputs, kwargs) => {
    onRows([inputs].flat()[0]!.shape[0] ?? 1);
    return call(inputs, kwargs);
  };
  return () => {
    if (own) Object.defineProperty(layer, "call", own);
    else Reflect.deleteProperty(layer, "call");
  };
}

/** Runs `f`, and counts the rows that enter the model meanwhile: `undefined` if it is never called. */
export function countingSamples<R>(model: Model | undefined, f: () => R): [R, number | undefined] {
  // `fit` tells its optimizer nothing about the batch, but every batch passes the first layer.
  let entrance: Layer | undefined;
  let samples: number | undefined;
  const stops = firstLayers(model ?? {}).map((layer) =>
    watchRows(layer, (rows) => {
      entrance ??= layer;
      if (layer === entrance) samples = (samples ?? 0) + rows;
    }),
  );
  try {
    return [f(), samples];
  } finally {
    for (const stop of stops) stop();
  }
}
