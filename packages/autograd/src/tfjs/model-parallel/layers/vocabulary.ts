// Token ids, as the embedding and the loss read them.
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument, show } from "../../../errors.js";

/** Refuses an id that no rank owns, which would otherwise count as zeros. */
export function readIds(what: string, ids: tf.Tensor, size: number, ignored?: number): Int32Array {
  if (!(ids instanceof tf.Tensor) || ids.dtype !== "int32") {
    const got = ids instanceof tf.Tensor ? `is ${ids.dtype}` : `is ${show(ids)}`;
    throw invalidArgument(`${what} must be an int32 tensor, but ${got}`);
  }
  const values = ids.dataSync<"int32">();
  const stray = values.find((id) => id !== ignored && (id < 0 || id >= size));
  if (stray === undefined) return values;
  throw invalidArgument(`${what} holds ${stray}, which is outside the vocabulary of ${size}`);
}
