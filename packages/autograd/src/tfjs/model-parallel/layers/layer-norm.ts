// Layer normalization over the last axis, in plain loops: made of tensor operations, it would keep
// eight copies of its input.
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument, show } from "../../../errors.js";
import { copyToTensorParallelRegion } from "../mappings.js";
import { valuesOf } from "../../values.js";
import { operation, refuseSecondDerivative } from "../operation.js";
import type { Parameter } from "../parameter.js";
import { ParallelLayer, type LayerOptions, type SequenceParallelOption } from "./layer.js";

export interface LayerNormOptions extends LayerOptions, SequenceParallelOption {
  features: number;
  /** Added to the variance. Defaults to 1e-5. */
  epsilon?: number | undefined;
}

/** Lends each row to `visit` with mean 0 and variance 1, with where it starts and what scaled it. */
function forEachRow(
  x: tf.Tensor,
  epsilon: number,
  visit: (row: Float64Array, start: number, scale: number) => void,
): void {
  const [values, width] = [valuesOf(x), x.shape.at(-1)!];
  const row = new Float64Array(width);
  for (let start = 0; start < values.length; start += width) {
    let [sum, squares] = [0, 0];
    for (let i = 0; i < width; i++) sum += values[start + i]!;
    for (let i = 0; i < width; i++) row[i] = values[start + i]! - sum / width;
    for (let i = 0; i < width; i++) squares += row[i]! * row[i]!;
    const scale = 1 / Math.sqrt(squares / width + epsilon);
    for (let i = 0; i < width; i++) row[i]! *= scale;
    visit(row, start, scale);
  }
}

function normalize(x: tf.Tensor, weight: tf.Tensor, bias: tf.Tensor, epsilon: number): tf.Tensor {
  const [gains, width] = [valuesOf(weight), weight.size];
  return operation("layerNorm", {
    inputs: [x, weight, bias],
    saved: [x],
    forward() {
      const [shifts, y] = [valuesOf(bias), new Float32Array(x.size)];
      forEachRow(x, epsilon, (row, start) => {
        for (let i = 0; i < width; i++) y[start + i] = row[i]! * gains[i]! + shifts[i]!;
      });
      return tf.tensor(y, x.shape);
    },
    backward(gradient, [saved]) {
      refuseSecondDerivative("LayerNorm");
      const [dy, dx] = [valuesOf(gradient), new Float32Array(x.size)];
      const [dGains, dShifts] = [new Float32Array(width), new Float32Array(width)];
      forEachRow(saved!, epsilon, (row, start, scale) => {
        let [sum, along] = [0, 0];
        for (let i = 0; i < width; i++) {
          const d = dy[start + i]!;
          dGains[i]! += d * row[i]!;
          dShifts[i]! += d;
          sum += d * gains[i]!;
          along += d * gains[i]! * row[i]!;
        }
        for (let i = 0; i < width; i++) {
          dx[start + i] = scale * (dy[start + i]! * gains[i]! - (sum + row[i]! * along) / width);
        }
      });
      return [tf.tensor(dx, x.shape), tf.tensor(dGains), tf.tensor(dShifts)];
    },
  });
}

/** Layer normalization with whole weights, whose gradients are summed under sequence parallelism. */
export class LayerNorm extends ParallelLayer {
  readonly weight: Parameter;
  readonly bias: Parameter;
  readonly #epsilon: number;
  readonly #sequenceParallel: boolean;

  constructor({ features, epsilon = 1e-5, sequenceParallel = false, ...rest }: LayerNormOptions) {
    super(rest);
    this.checkSize("features", features);
    if (!Number.isFinite(epsilon) || epsilon <= 0) {
      throw invalidArgument(`epsilon must be a number above 0, but is ${show(epsilon)}`);
    }
    this.weight = this.addParameter("weight", { shape: [features], mean: 1 });
    this.bias = this.addParameter("bias", { shape: [features] });
    this.#epsilon = epsilon;
    this.#sequenceParallel = sequenceParallel;
  }

  /** Normalizes `x` over its last axis. */
  apply(x: tf.Tensor): tf.Tensor {
    this.checkInput(x, this.weight.variable.size, this.#sequenceParallel);
    const use = ({ variable }: Parameter) =>
      this.#sequenceParallel ? copyToTensorParallelRegion(variable, this.group) : variable;
    return tf.tidy(() => normalize(x, use(this.weight), use(this.bias), this.#epsilon));
  }
}
