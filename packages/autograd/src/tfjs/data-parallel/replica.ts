// This rank's copy of the weights: which are trained, and how the others stay equal on all ranks.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { ParameterSummary } from "../../data-parallel/model-check.js";
import { invalidArgument, show } from "../../errors.js";
import { warnOnce } from "../../warn.js";
import { assign } from "../values.js";
import { moveStatistics, statisticsGroupsOf } from "./batch-normalization.js";
import { checkModel, parametersOf, variablesOf, type Model } from "./model.js";

function fetchValues(group: ProcessGroup, variable: tf.Variable, root: number) {
  const values = variable.dataSync().slice();
  group.broadcastSync(values, root, { label: "weights" });
  return values;
}

/** Gives the root's values to the ranks that pass `takes`, which by default are all. */
export function broadcastVariables(
  group: ProcessGroup,
  variables: readonly tf.Variable[],
  root = 0,
  takes = group.rank !== root,
): void {
  if (group.size === 1) return;
  for (const variable of variables) {
    const values = fetchValues(group, variable, root);
    if (takes) assign(variable, values);
  }
}

export class Replica {
  readonly trained: readonly tf.Variable[];
  /** Frozen weights, and statistics. */
  readonly untrained: ReadonlySet<tf.Variable>;
  /** What must be equal before an update: all but the statistics. */
  readonly compared: readonly tf.Variable[];
  /** The groups over which the forward and backward passes pool batch statistics. */
  statisticsGroups: readonly ProcessGroup[];
  /** What each rank's forward pass may update. */
  readonly #statistics: readonly tf.Variable[];
  readonly #model: Model | undefined;
  #group: ProcessGroup;
  /** The storage of each statistic when the ranks last agreed; assigning replaces it. */
  #synchronized: object[] = [];

  constructor(group: ProcessGroup, model: Model | undefined, variables: readonly tf.Variable[]) {
    checkModel(model);
    if (!Array.isArray(variables) || !variables.every((v) => v instanceof tf.Variable)) {
      throw invalidArgument(`variables must be an array of tf.Variable, but is ${show(variables)}`);
    }
    const trainable = variablesOf(model?.trainableWeights);
    const trained = new Set(
      [...trainable, ...variables].filter(
        ({ trainable, dtype }) => trainable && dtype === "float32",
      ),
    );
    if (trained.size === 0) {
      throw invalidArgument("there is nothing to train: pass a built { model } or { variables }");
    }
    const all = [
      ...new Set([...trainable, ...variablesOf(model?.nonTrainableWeights), ...variables]),
    ];
    const parameters = new Set([...trained, ...parametersOf(model)]);
    const isStatistic = (variable: tf.Variable) =>
      variable.dtype === "float32" && !parameters.has(variable);
    this.trained = [...trained];
    this.untrained = new Set(all.filter((variable) => !trained.has(variable)));
    this.compared = all.filter((variable) => !isStatistic(variable));
    this.statisticsGroups = statisticsGroupsOf(model);
    this.#statistics = all.filter(isStatistic);
    this.#model = model;
    this.#group = group;
  }

  describe(): ParameterSummary[] {
    const as = (role: string) => (variable: tf.Variable) => ({
      name: variable.name,
      kind: `${role} ${variable.dtype} [${variable.shape.join()}]`,
    });
    return [...this.trained.map(as("trainable")), ...[...this.untrained].map(as("frozen"))];
  }

  broadcast(root: number): void {
    broadcastVariables(this.#group, [...this.trained, ...this.untrained], root);
    this.#noteSynchronized();
  }

  /** The values of all weights on the `root` of another group, for `moveTo`. */
  fetch(group: ProcessGroup, root: number): Map<tf.Variable, tf.TypedArray> {
    const variables = [...this.trained, ...this.untrained];
    return new Map(variables.map((variable) => [variable, fetchValues(group, variable, root)]));
  }

  moveTo(group: ProcessGroup, weights: ReadonlyMap<tf.Variable, tf.TypedArray>): void {
    for (const [variable, values] of weights) assign(variable, values);
    moveStatistics(this.#model, this.#group, group);
    this.statisticsGroups = statisticsGroupsOf(this.#model);
    this.#group = group;
    this.#noteSynchronized();
  }

  /** For each statistic, whether it has been assigned since the ranks last agreed. */
  changes(): boolean[] {
    return this.#statistics.map(({ dataId }, index) => dataId !== this.#synchronized[index]);
  }

  /**
   * Replaces the statistics that changed on any rank by their mean, to which this rank gives `weight`.
   * `changers` counts those ranks for each, and `sharers` the ranks that give any weight.
   */
  average(changers: readonly number[], sharers: number, weight: number): void {
    const variables = this.#statistics.filter((_, index) => changers[index]! > 0);
    if (variables.length === 0 || this.#group.size === 1) return;
    this.#warnOfPartialChange(
      this.#statistics.find((_, index) => changers[index]! > 0 && changers[index]! < sharers),
    );
    // In float64, the mean of equal values rounds back to that very value.
    const terms = variables.map((variable) =>
      Float64Array.from(variable.dataSync()).map((value) => (weight > 0 ? weight * value : 0)),
    );
    this.#group.allReduceCoalescedSync(terms, { label: "running statistics" });
    variables.forEach((variable, index) => assign(variable, Float32Array.from(terms[index]!)));
    this.#noteSynchronized();
  }

  /** A forward pass changes a statistic on all ranks, so a change on some is more likely a load. */
  #warnOfPartialChange(variable: tf.Variable | undefined): void {
    if (!variable || this.#group.rank !== 0) return;
    warnOnce(
      this,
      `"${variable.name}" changed on only some ranks, and was averaged like a moving statistic. ` +
        "To give all ranks the value of one, call optimizer.broadcastState(root) after the change",
    );
  }

  #noteSynchronized(): void {
    this.#synchronized = this.#statistics.map(({ dataId }) => dataId);
  }
}
