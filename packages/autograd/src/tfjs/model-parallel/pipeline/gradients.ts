// The gradients of one step, summed over its microbatches.
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument } from "../../../errors.js";
import { alias, valuesOf } from "../operation.js";
import type { Parameter } from "../parameter.js";

/** Of each trainable parameter, in the model's order. */
export type Gradients = ReadonlyMap<Parameter, Float32Array>;

export class GradientTotals {
  readonly #parameters: readonly Parameter[];
  readonly #totals: Map<tf.Variable, tf.Tensor | undefined>;

  constructor(parameters: readonly Parameter[]) {
    this.#parameters = parameters.filter(({ variable }) => variable.trainable);
    this.#totals = new Map(this.#parameters.map(({ variable }) => [variable, undefined]));
  }

  add(variable: tf.Variable, gradient: tf.Tensor): void {
    if (!this.#totals.has(variable)) {
      throw invalidArgument(
        `a stage reads the variable "${variable.name}", which would not be trained: ` +
          "list it among the stage's parameters, or freeze it",
      );
    }
    const earlier = this.#totals.get(variable);
    this.#totals.set(variable, tf.keep(earlier ? tf.add(earlier, gradient) : alias(gradient)));
    earlier?.dispose();
  }

  /** Moves the totals out of the backend, one at a time. A parameter that nothing used gets zeros. */
  take(): Gradients {
    return new Map(
      this.#parameters.map((parameter) => {
        const total = this.#totals.get(parameter.variable);
        const values = total ? valuesOf(total).slice() : new Float32Array(parameter.variable.size);
        total?.dispose();
        return [parameter, values];
      }),
    );
  }

  dispose(): void {
    for (const total of this.#totals.values()) total?.dispose();
  }
}
