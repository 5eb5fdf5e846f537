// Between tensors and typed arrays, with no more copies than each backend needs.
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../adapter.js";

export interface NamedTensor {
  name: string;
  tensor: tf.Tensor;
}

/** The wasm backend keeps tensors in its own heap. The others keep, and hand out, typed arrays. */
interface HeapBackend extends tf.KernelBackend {
  typedArrayFromHeap?(x: tf.Tensor): tf.TypedArray;
}

function backendOf(x: tf.Tensor): HeapBackend {
  x.throwIfDisposed();
  return tf.engine().state.tensorInfo.get(x.dataId)!.backend;
}

/** A new tensor on the same memory. Only a tape needs it to be an operation, which costs far more. */
export function alias(x: tf.Tensor): tf.Tensor {
  if (tf.engine().isTapeOn() || x.dtype !== "float32") return tf.reshape(x, x.shape);
  backendOf(x).incRef(x.dataId);
  return tf.engine().makeTensorFromTensorInfo(x);
}

/** The elements, which may be the tensor's own memory: copy them before writing. */
export const valuesOf = (x: tf.Tensor): Float32Array => x.dataSync<"float32">();

/** `valuesOf`, but good only until the next tensor is made, which may move the wasm heap. */
export const viewOf = (x: tf.Tensor): Float32Array =>
  (backendOf(x).typedArrayFromHeap?.(x) as Float32Array | undefined) ?? valuesOf(x);

/** A tensor that does not change when `buffer` is used again. */
export function copyToTensor(buffer: Float32Array, shape: Shape): tf.Tensor {
  const backend: HeapBackend = tf.backend();
  return tf.tensor(backend.typedArrayFromHeap ? buffer : buffer.slice(), [...shape]);
}

/** The variable may keep `values`. It goes past the hook that counts a program's own assignments. */
export function assign(variable: tf.Variable, values: tf.TypedArray): void {
  tf.tidy(() =>
    tf.Variable.prototype.assign.call(variable, tf.tensor(values, variable.shape, variable.dtype)),
  );
}
