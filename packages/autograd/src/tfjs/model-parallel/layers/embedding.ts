// An embedding table whose rows are split over a group.
import * as tf from "@tensorflow/tfjs-core";
import { valuesOf } from "../../values.js";
import { operation, refuseSecondDerivative } from "../operation.js";
import type { Parameter } from "../parameter.js";
import { ParallelLayer, type LayerOptions, type SequenceParallelOption } from "./layer.js";
import { regionOf, project } from "./project.js";
import { readIds } from "./vocabulary.js";

export interface EmbeddingOptions extends LayerOptions, SequenceParallelOption {
  /** Any number, not only a multiple of the group's size. */
  vocabularySize: number;
  features: number;
  /** The deviation of the first weights. Defaults to 0.02. */
  std?: number | undefined;
}

/** The given rows of `table`, with zeros for those that it lacks. */
function lookUp(table: tf.Variable, rows: Int32Array, shape: number[]): tf.Tensor {
  const [height, width] = table.shape as [number, number];
  const isOwn = (row: number) => row >= 0 && row < height;
  return operation("lookUp", {
    inputs: [table],
    forward() {
      const clamped = rows.map((row) => (isOwn(row) ? row : 0));
      const values = valuesOf(tf.gather(table, tf.tensor1d(clamped, "int32")));
      rows.forEach((row, at) => isOwn(row) || values.fill(0, at * width, (at + 1) * width));
      return tf.tensor(values, [...shape, width]);
    },
    backward(dy) {
      refuseSecondDerivative("VocabParallelEmbedding");
      const [gradients, sums] = [valuesOf(dy), new Float32Array(table.size)];
      rows.forEach((row, at) => {
        if (!isOwn(row)) return;
        for (let i = 0; i < width; i++) sums[row * width + i]! += gradients[at * width + i]!;
      });
      return [tf.tensor(sums, table.shape)];
    },
  });
}

/** An embedding table whose rows are split over a group. */
export class VocabParallelEmbedding extends ParallelLayer {
  /** [vocabularySize, features] */
  readonly weight: Parameter;
  readonly #sequenceParallel: boolean;

  constructor(options: EmbeddingOptions) {
    const { vocabularySize, features, std = 0.02, sequenceParallel = false, ...rest } = options;
    super(rest);
    this.checkSize("vocabularySize", vocabularySize);
    this.checkSize("features", features);
    this.weight = this.addParameter("weight", { shape: [vocabularySize, features], std, axis: 0 });
    this.#sequenceParallel = sequenceParallel;
  }

  /** Looks up `ids`. Every rank passes all of them, even under sequence parallelism. */
  apply(ids: tf.Tensor): tf.Tensor {
    const { variable, shape, offset } = this.weight;
    const rows = readIds(`the input of "${this.name}"`, ids, shape[0]!).map(
      (id) => id - offset[0]!,
    );
    const { leave } = regionOf(this.group, this.#sequenceParallel);
    return tf.tidy(() => leave(lookUp(variable, rows, ids.shape)));
  }

  /** The tied output layer: the scores of this rank's tokens, for `vocabParallelCrossEntropy`. */
  logits(x: tf.Tensor): tf.Tensor {
    this.checkInput(x, this.weight.shape[1]!, this.#sequenceParallel);
    const region = regionOf(this.group, this.#sequenceParallel);
    return project(x, this.weight.variable, { region, transposed: true });
  }
}
