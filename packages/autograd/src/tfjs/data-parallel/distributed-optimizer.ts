// What `distributedOptimizer` returns, as a program sees it.
import type { ProcessGroup } from "@rankwise/core";
import type * as tf from "@tensorflow/tfjs-core";
import type { NamedTensor } from "../values.js";
import type { FitCallback, FitCallbackOptions } from "./fit-callback.js";

/**
 * A `tf.Optimizer` that steps on the mean gradient of all ranks. `minimize` sends gradients while the
 * backward pass runs, and returns this rank's own cost. `computeGradients` gives this rank's own
 * gradients, and `applyGradients` takes them. Members that are not listed here are those of `inner`.
 */
export interface DistributedOptimizer extends tf.Optimizer {
  /** The optimizer that does the arithmetic. */
  readonly inner: tf.Optimizer;
  learningRate: number;
  /** Says how many samples the next gradient is the mean of, where no `model` can tell. */
  withSamples(samples: number): this;
  /**
   * For when this rank has run out of data: applies any gradients still being accumulated, and follows
   * the other ranks' updates until they all have called it too.
   */
  join(): void;
  /** For `model.fit()`'s `callbacks`: joins at the end of each epoch, and averages the epoch's metrics. */
  fitCallback(options?: FitCallbackOptions): FitCallback;
  /**
   * Gives every rank the weights, the optimizer's state and the settings of `root`, and drops any
   * gradients still being accumulated. Every rank calls it.
   */
  broadcastState(root?: number): Promise<void>;
  /** Blocking `broadcastState`, for TensorFlow.js's own optimizers only. */
  broadcastStateSync(root?: number): void;
  /**
   * Goes on in a shrunk or grown group. Every rank gets the weights, optimizer state and settings of the one
   * that has made the most updates, and `iterations` tells how many. Gradients still being accumulated are
   * dropped. Every rank calls it, but for a newcomer, whose `distributedOptimizer()` stands for the call.
   * It does nothing if the optimizer is in `group` already.
   */
  regroup(group: ProcessGroup): Promise<void>;
  /** Blocking `regroup`, for TensorFlow.js's own optimizers only. */
  regroupSync(group: ProcessGroup): void;
  /** The whole state, sharded or not, in new tensors. Every rank calls it. */
  gatherWeights(): Promise<NamedTensor[]>;
  /** Sets the whole state, which must be the same on every rank. */
  setWeights(weights: NamedTensor[]): Promise<void>;
  /** Disposes of the inner optimizer too, and leaves the variables free for any other. */
  dispose(): void;
}
