// The two classifiers, and how each is trained. Every initializer has a seed, so runs repeat exactly.
import * as tf from "@tensorflow/tfjs";
import { CLASSES, PIXELS, SIDE } from "./data.ts";
import type { Regularization } from "./data.ts";

/** Gives the learning rate after some epochs, which may be a fraction. */
type Schedule = (epochsDone: number) => number;

export interface Recipe {
  layers: () => tf.layers.Layer[];
  /** The default for `--epochs`. */
  epochs: number;
  /** The samples per step, over all ranks. */
  batchSize: number;
  learningRate: Schedule;
  regularization: (epoch: number) => Regularization;
}

const seeded = (seed: number) => ({ kernelInitializer: tf.initializers.heNormal({ seed }) });

/**
 * The one-cycle schedule: up to `peak` in a straight line, and down to a hundredth of it by the end
 * of `epochs`, where it stays. It ignores `--epochs`, so a short run is the start of a longer one.
 */
const oneCycle =
  (peak: number, epochs: number): Schedule =>
  (epochsDone) => {
    const [progress, warmUp] = [epochsDone / epochs, 0.15];
    return peak * Math.max(0.01, Math.min(progress / warmUp, (1 - progress) / (1 - warmUp)));
  };

const CNN_EPOCHS = 5;

export const RECIPES: Record<string, Recipe> = {
  mlp: {
    layers: () => [
      tf.layers.dense({ inputShape: [PIXELS], units: 256, activation: "relu", ...seeded(1) }),
      tf.layers.dense({ units: CLASSES, activation: "softmax", ...seeded(2) }),
    ],
    epochs: 5,
    batchSize: 128,
    learningRate: () => 0.003,
    regularization: () => ({}),
  },
  cnn: {
    layers: () => [
      tf.layers.reshape({ inputShape: [PIXELS], targetShape: [SIDE, SIDE, 1] }),
      tf.layers.conv2d({
        filters: 16,
        kernelSize: 5,
        strides: 2,
        activation: "relu",
        ...seeded(1),
      }),
      tf.layers.conv2d({ filters: 32, kernelSize: 3, activation: "relu", ...seeded(2) }),
      tf.layers.maxPooling2d({ poolSize: 2 }),
      tf.layers.flatten(),
      tf.layers.dense({ units: CLASSES, activation: "softmax", ...seeded(3) }),
    ],
    epochs: CNN_EPOCHS,
    batchSize: 64,
    learningRate: oneCycle(0.01, CNN_EPOCHS),
    regularization: (epoch) => ({ distortion: epoch, labelSmoothing: 0.1 }),
  },
};

export function compileModel({ layers, learningRate }: Recipe): tf.LayersModel {
  const model = tf.sequential({ layers: layers() });
  model.compile({
    optimizer: tf.train.adam(learningRate(0)),
    loss: "categoricalCrossentropy",
    metrics: ["accuracy"],
  });
  return model;
}
