// This rank's copy of the weights: which are trained, and how the others stay equal on all ranks.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { Parameter } from "../../data-parallel/agreement.js";
import { invalidArgument, show } from "../../errors.js";
import type { Model } from "./model.js";

export function assign(variable: tf.Variable, values: tf.TypedArray): void {
  tf.tidy(() => variable.assign(tf.tensor(values, variable.shape, variable.dtype)));
}

function checkArguments(model: Model | undefined, variables: readonly tf.Variable[]): void {
  if (model !== undefined && !Array.isArray(model?.trainableWeights)) {
    throw invalidArgument(`model must be a tf.LayersModel, but is ${show(model)}`);
  }
  if (!Array.isArray(variables) || !variables.every((v) => v instanceof tf.Variable)) {
    throw invalidArgument(`variables must be an array of tf.Variable, but is ${show(variables)}`);
  }
}

export class Replica {
  readonly trained: readonly tf.Variable[];
  /** Frozen weights, and statistics that a forward pass updates. */
  readonly untrained: readonly tf.Variable[];
  readonly #group: ProcessGroup;
  /** The storage of each untrained variable when the ranks last agreed; assigning replaces it. */
  #agreed: object[] = [];

  constructor(group: ProcessGroup, model: Model | undefined, variables: readonly tf.Variable[]) {
    checkArguments(model, variables);
    const read = (weights: Model["trainableWeights"] = []) =>
      weights.map((weight) => weight.read() as tf.Variable);
    const trained = new Set(
      [...read(model?.trainableWeights), ...variables].filter(
        ({ trainable, dtype }) => trainable && dtype === "float32",
      ),
    );
    const all = [
      ...read(model?.trainableWeights),
      ...read(model?.nonTrainableWeights),
      ...variables,
    ];
    this.trained = [...trained];
    this.untrained = [...new Set(all)].filter((variable) => !trained.has(variable));
    this.#group = group;
    if (trained.size === 0) {
      throw invalidArgument("there is nothing to train: pass a built { model } or { variables }");
    }
  }

  describe(): Parameter[] {
    const as = (role: string) => (variable: tf.Variable) => ({
      name: variable.name,
      kind: `${role} ${variable.dtype} [${variable.shape.join()}]`,
    });
    return [...this.trained.map(as("trainable")), ...this.untrained.map(as("frozen"))];
  }

  /** Gives every rank the weights of rank 0. */
  broadcast(): void {
    for (const variable of [...this.trained, ...this.untrained]) {
      const values = variable.dataSync().slice();
      this.#group.broadcastSync(values, 0, { label: "initial weights" });
      if (this.#group.rank !== 0) assign(variable, values);
    }
    this.#noteAgreement();
  }

  /** For each untrained variable, whether it has been assigned since the ranks last agreed. */
  changes(): boolean[] {
    return this.untrained.map(
      ({ dataId, dtype }, index) => dtype === "float32" && dataId !== this.#agreed[index],
    );
  }

  /** Replaces the chosen untrained variables by their mean, to which this rank gives `weight`. */
  average(chosen: readonly boolean[], weight: number): void {
    const variables = this.untrained.filter((_, index) => chosen[index]);
    if (variables.length === 0) return;
    // In float64, the mean of equal values rounds back to that very value.
    const terms = variables.map((variable) =>
      Float64Array.from(variable.dataSync(), (value) => (weight > 0 ? weight * value : 0)),
    );
    this.#group.allReduceCoalescedSync(terms, { label: "running statistics" });
    variables.forEach((variable, index) => assign(variable, Float32Array.from(terms[index]!)));
    this.#noteAgreement();
  }

  #noteAgreement(): void {
    this.#agreed = this.untrained.map(({ dataId }) => dataId);
  }
}
