// The types that the parts of the model share.
import type { Parameter } from "@rankwise/autograd/tfjs";
import type { ProcessGroup } from "@rankwise/core";
import type * as tf from "@tensorflow/tfjs";
import type { Batch } from "../batches.ts";
import type { Options } from "../options.ts";

export interface ModelConfig extends Omit<Options, "dropout"> {
  vocabularySize: number;
  /** The options that all parallel layers have in common. */
  shared: { group: ProcessGroup; seed: number; sequenceParallel: boolean };
  /** `Infinity` in a model that is not an encoder-decoder. */
  firstDecoderLayer: number;
  /** The initial standard deviation of the weights that write to the residual stream. */
  outputStd: number;
  /** `offset` places `x` in the unsplit tensor, so that every layout drops the same elements. */
  dropout: (x: tf.Tensor, name: string, batch: Batch, offset: number[]) => tf.Tensor;
}

/** Attention or a feed-forward network. Attention takes its keys and values from `source`. */
export interface Sublayer {
  parameters: Parameter[];
  apply(x: tf.Tensor, source: tf.Tensor, batch: Batch): tf.Tensor;
}
