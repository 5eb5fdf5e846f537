// Builds an operation from its forward and its backward.
import { DistError } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { Recorded } from "../../adapter.js";
import { isRecording, record, untaped } from "../tape.js";

interface CustomOp extends Pick<Recorded<tf.Tensor>, "inputs" | "saved"> {
  /** Must give a new tensor. */
  forward(this: void): tf.Tensor;
  backward(this: void, dy: tf.Tensor, saved: tf.Tensor[]): readonly tf.Tensor[];
}

export function operation(name: string, { forward, backward, ...tensors }: CustomOp): tf.Tensor {
  const y = untaped(() => tf.tidy(forward));
  record({ name, ...tensors, outputs: [y], backward: ([dy], saved) => backward(dy!, saved) });
  return y;
}

/** For a backward written in plain loops, whose own derivative would silently be zero. */
export function refuseSecondDerivative(name: string): void {
  if (isRecording())
    throw new DistError("ERR_DIST_UNSUPPORTED", `${name} has no second derivative`);
}
