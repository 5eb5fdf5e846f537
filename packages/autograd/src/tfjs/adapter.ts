// TensorFlow.js behind the adapter interface.
import * as tf from "@tensorflow/tfjs-core";
import type { AutodiffAdapter } from "../adapter.js";
import { invalidArgument, show } from "../errors.js";
import { record, untaped } from "./tape.js";

export function checkFloatTensor(x: tf.Tensor): void {
  if (!(x instanceof tf.Tensor)) throw invalidArgument(`expected a tf.Tensor, but got ${show(x)}`);
  if (x.dtype !== "float32") {
    throw invalidArgument(`only float32 tensors have gradients, but this one is ${x.dtype}`);
  }
}

export const tfjsAdapter: AutodiffAdapter<tf.Tensor, Float32Array> = {
  shape: (x) => x.shape,
  read(x) {
    checkFloatTensor(x);
    // The cpu backend hands out the tensor's own memory, which other tensors may share.
    return x.dataSync<"float32">().slice();
  },
  create: (elements, shape) => tf.tensor(elements, [...shape], "float32"),
  allocate: (length) => new Float32Array(length),
  record,
  multiply: (a, b) => tf.mul(a, b),
  divide: (a, b) => tf.div(a, b),
  equal: (a, b) => tf.cast(tf.equal(a, b), "float32"),
  constant: untaped,
};
