// The operations of `tf.fused` carry their gradients with them, out of the registry's reach, and those
// refuse dilation and get broadcasting wrong. So the operations are taken apart where that matters.
import * as tf from "@tensorflow/tfjs-core";
import { isRecording } from "../../tape.js";

type Convolution = Parameters<typeof tf.fused.conv2d>[0];
type Product = Parameters<typeof tf.fused.matMul>[0];
type Epilogue = Pick<Product, "bias" | "activation" | "preluActivationWeights" | "leakyreluAlpha">;

function finish(y: tf.Tensor, epilogue: Epilogue): tf.Tensor {
  const { bias, activation, preluActivationWeights, leakyreluAlpha } = epilogue;
  return tf.backend_util.applyActivation(
    bias === undefined || bias === null ? y : tf.add(y, bias),
    activation ?? "linear",
    preluActivationWeights,
    leakyreluAlpha,
  );
}

/** Splits a fused convolution where its gradient would be wrong. `layers.conv2d` relies on this. */
const unfusedWhileRecording =
  <Args extends Convolution>(fused: (args: Args) => tf.Tensor, convolve: typeof tf.conv2d) =>
  (args: Args): tf.Tensor => {
    const { x, filter, strides, pad, dataFormat = "NHWC", dilations, dimRoundingMode } = args;
    if (!isRecording() || dataFormat !== "NHWC") return fused(args);
    return tf.tidy(() =>
      finish(convolve(x, filter, strides, pad, dataFormat, dilations, dimRoundingMode), args),
    );
  };

const isMatrix = (x: Product["a"]) => x instanceof tf.Tensor && x.rank === 2;

/** The fused product flattens the batch axes before they broadcast, so its value can be wrong too. */
const unfusedForBatches =
  (fused: (args: Product) => tf.Tensor) =>
  (args: Product): tf.Tensor => {
    const { a, b, transposeA, transposeB } = args;
    if (isMatrix(a) && isMatrix(b)) return fused(args);
    return tf.tidy(() => finish(tf.matMul(a, b, transposeA, transposeB), args));
  };

export function replaceFusedOperations(): void {
  const { conv2d, depthwiseConv2d, matMul } = tf.fused;
  const replacements = {
    conv2d: unfusedWhileRecording(conv2d, tf.conv2d),
    depthwiseConv2d: unfusedWhileRecording(depthwiseConv2d, tf.depthwiseConv2d),
    matMul: unfusedForBatches(matMul),
  };
  // A bundler can make `tf.fused` read-only. The rest of the patch still holds then.
  for (const [name, f] of Object.entries(replacements)) Reflect.set(tf.fused, name, f);
}
