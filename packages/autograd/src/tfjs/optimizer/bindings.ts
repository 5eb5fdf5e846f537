// Lets a checkpoint, which is given only an optimizer and weights, find out how their state is laid out.
import type * as tf from "@tensorflow/tfjs-core";
import { invalidArgument } from "../../errors.js";
import type { Model } from "../data-parallel/model.js";
import type { Shards } from "../data-parallel/shards.js";
import { OptimizerState } from "./state.js";

export interface Wrapper {
  model: Model | undefined;
  variables: readonly tf.Variable[];
  /** Drops the accumulated gradients, which belong to the weights that a load replaces. */
  discardGradients(): void;
}

/** Keyed by each `distributedOptimizer`, and by its inner optimizer. */
export const wrappers = new WeakMap<tf.Optimizer, Wrapper>();

/** Keyed as `wrappers` is, and also by the optimizer of a sharded `Pipeline`. */
export const boundStates = new WeakMap<tf.Optimizer, OptimizerState>();

/** Keyed by the variables of a `Pipeline`, which meets its optimizer only at the first step. */
export const pipelineShards = new WeakMap<tf.Variable, Shards | undefined>();

export function checkFresh(optimizer: tf.Optimizer, advice: string): void {
  if (optimizer.iterations > 0)
    throw invalidArgument(`shardState needs a fresh optimizer: ${advice}`);
}

/** The state of an optimizer that trains `variables`, unless it is already bound to others. */
export function stateOf(
  optimizer: tf.Optimizer,
  variables: readonly tf.Variable[],
): OptimizerState {
  const bound = boundStates.get(optimizer);
  if (bound) return bound;
  const shards = variables[0] && pipelineShards.get(variables[0]);
  if (!shards) return new OptimizerState(optimizer, variables);
  checkFresh(optimizer, "make the Pipeline and a new optimizer, then call loadCheckpoint()");
  const state = new OptimizerState(optimizer, shards.variables, shards);
  boundStates.set(optimizer, state);
  return state;
}
