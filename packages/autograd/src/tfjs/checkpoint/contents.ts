// From the options of a save or a load to the weights and slots that it is about.
import type * as tf from "@tensorflow/tfjs-core";
import { checkNoOtherOptions, invalidArgument, show } from "../../errors.js";
import { checkModel, parametersOf, variablesOf, type Model } from "../data-parallel/model.js";
import { distinctParameters, type Parameter } from "../model-parallel/parameter.js";
import { boundStates, stateOf, wrappers } from "../optimizer/bindings.js";
import { SavedSlots } from "./slots.js";
import { isModelWeight, isOtherWeight, modelWeights, otherWeights, tensorName } from "./weights.js";

export interface CheckpointOptions {
  /** A `tf.LayersModel`. Defaults to that of a `distributedOptimizer`, unless there are `parameters`. */
  model?: Model | undefined;
  /** This rank's, in the order that the optimizer gets their gradients. */
  parameters?: readonly Parameter[] | undefined;
  /** A plain one, or a `distributedOptimizer`, whose `variables` then count as weights too. */
  optimizer?: tf.Optimizer | undefined;
  /** How many saves stay in the folder, the latest included. Defaults to 1. A load ignores it. */
  keep?: number | undefined;
}

export type Contents = ReturnType<typeof contentsOf>;

export function contentsOf(owner: string, folder: string, options: CheckpointOptions) {
  const { model: given, parameters, optimizer, keep: _, ...others } = options;
  checkNoOtherOptions(owner, others);
  checkModel(given);
  if (typeof folder !== "string" || folder === "") {
    throw invalidArgument(`the folder must be a path, but is ${show(folder)}`);
  }
  if (optimizer !== undefined && typeof optimizer?.getWeights !== "function") {
    throw invalidArgument(`optimizer must be a tf.Optimizer, but is ${show(optimizer)}`);
  }
  const wrapper = optimizer && wrappers.get(optimizer);
  if (!given && parameters === undefined && !wrapper) {
    throw invalidArgument(`${owner} needs a { model }, { parameters } or a distributedOptimizer`);
  }
  const implied = parameters === undefined ? wrapper : undefined;
  const model = given ?? implied?.model;
  const listed = distinctParameters(parameters === undefined ? [] : parameters);
  const named = [...(model ? modelWeights(model) : []), ...listed];
  const weights = [...named, ...otherWeights(implied?.variables ?? [], named)];

  const trained = [
    ...variablesOf(model?.trainableWeights),
    ...listed.map(({ variable }) => variable),
  ];
  const state = optimizer && stateOf(optimizer, [...new Set(trained)]);
  const slots =
    state && new SavedSlots(state, weights, model !== undefined || boundStates.has(optimizer));
  const parameterSet = new Set([...parametersOf(model), ...trained]);
  const untrained = new Set(variablesOf(model?.nonTrainableWeights));
  /** The tensor names of the model's moving statistics. */
  const statistics = weights
    .filter(({ variable }) => untrained.has(variable) && !parameterSet.has(variable))
    .map((weight) => tensorName(weight));
  // `fit` orders gradients as the model lists its weights, and `minimize` as they were made.
  const isOrderUnknown =
    model !== undefined &&
    !wrapper &&
    model.optimizer !== optimizer &&
    trained.some((variable, index) => index > 0 && variable.id < trained[index - 1]!.id);
  /** Whether a saved tensor is among those that are matched by position, so that a load must take all. */
  const isPositional = (name: string) =>
    (model !== undefined && isModelWeight(name)) || (implied !== undefined && isOtherWeight(name));
  return { weights, statistics, slots, isOrderUnknown, isPositional, wrapper };
}
