// An opt-in repair of the two gaps that keep TensorFlow.js's wasm backend from training well.
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument } from "../errors.js";

const BACKEND = "wasm";

/** Only a product of untransposed operands takes the backend's fast path. */
function transposingFirst(multiply: tf.KernelFunc, transpose: tf.KernelFunc): tf.KernelFunc {
  return ({ inputs, attrs, backend }) => {
    const transposed: tf.NamedTensorInfoMap = {};
    for (const [name, flag] of Object.entries({ a: attrs?.transposeA, b: attrs?.transposeB })) {
      if (!flag) continue;
      const x = inputs[name]!;
      const axes = [...x.shape.keys()];
      const perm = [...axes.slice(0, -2), axes.length - 1, axes.length - 2];
      transposed[name] = transpose({ inputs: { x }, attrs: { perm }, backend }) as tf.TensorInfo;
    }
    try {
      return multiply({
        inputs: { ...inputs, ...transposed },
        attrs: { ...attrs, transposeA: false, transposeB: false },
        backend,
      });
    } finally {
      for (const x of Object.values(transposed))
        (backend as tf.KernelBackend).disposeData(x!.dataId);
    }
  };
}

/** The gradient of `tf.gather`, and so of an embedding, is made of this kernel. */
const unsortedSegmentSum: tf.KernelFunc = ({ inputs, attrs, backend: anyBackend }) => {
  const backend = anyBackend as tf.KernelBackend;
  const { x, segmentIds } = inputs as Record<"x" | "segmentIds", tf.TensorInfo>;
  const segments = attrs!.numSegments as number;
  const rowShape = x.shape.slice(segmentIds.shape.length);
  const width = tf.util.sizeFromShape(rowShape);
  const rows = backend.readSync(x.dataId) as Float32Array | Int32Array;
  const sums = new (x.dtype === "int32" ? Int32Array : Float32Array)(segments * width);
  (backend.readSync(segmentIds.dataId) as Int32Array).forEach((segment, row) => {
    if (segment < 0 || segment >= segments) return;
    for (let i = 0; i < width; i++) sums[segment * width + i]! += rows[row * width + i]!;
  });
  const shape = [segments, ...rowShape];
  return { dataId: backend.write(sums, shape, x.dtype), shape, dtype: x.dtype };
};

/**
 * Makes matrix products with a transposed operand, which fill every backward pass, as fast as plain
 * ones, and gives embeddings a gradient. Call it after importing the backend; again, it does nothing.
 */
export function patchWasmBackend(): void {
  const transpose = tf.getKernel(tf.Transpose, BACKEND);
  if (!transpose) {
    throw invalidArgument('import "@tensorflow/tfjs-backend-wasm" before patchWasmBackend()');
  }
  if (tf.getKernel(tf.UnsortedSegmentSum, BACKEND)?.kernelFunc === unsortedSegmentSum) return;
  for (const name of [tf.BatchMatMul, tf._FusedMatMul]) {
    const kernel = tf.getKernel(name, BACKEND);
    tf.unregisterKernel(name, BACKEND);
    tf.registerKernel({
      ...kernel,
      kernelFunc: transposingFirst(kernel.kernelFunc, transpose.kernelFunc),
    });
  }
  tf.registerKernel({
    kernelName: tf.UnsortedSegmentSum,
    backendName: BACKEND,
    kernelFunc: unsortedSegmentSum,
  });
}
