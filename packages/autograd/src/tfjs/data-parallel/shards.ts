// ZeRO stage 1: the optimizer sees only this rank's share of each variable, so it keeps state for no more.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { shareLength } from "../../data-parallel/bucket.js";
import type { GradientSums } from "../../data-parallel/gradient-sums.js";
import { invalidArgument, show } from "../../errors.js";
import { assign } from "./replica.js";

export interface NamedTensor {
  name: string;
  tensor: tf.Tensor;
}

export class Shards {
  /** A flat stand-in for each variable, for the optimizer to update. */
  readonly standIns: readonly tf.Variable[];
  readonly #group: ProcessGroup;
  readonly #variables: readonly tf.Variable[];

  constructor(group: ProcessGroup, variables: readonly tf.Variable[]) {
    this.#group = group;
    this.#variables = variables;
    this.standIns = variables.map((whole) => tf.tidy(() => tf.variable(this.#cut(whole), false)));
  }

  /** Runs `update` on the stand-ins, then rebuilds the variables from all ranks', through `buffers`. */
  update(buffers: GradientSums, update: () => void): void {
    // Cut afresh, because the program may have loaded other weights since the last step.
    this.#variables.forEach((whole, i) =>
      tf.tidy(() => this.standIns[i]!.assign(this.#cut(whole))),
    );
    update();
    this.standIns.forEach((standIn, index) => buffers.share(index).set(standIn.dataSync()));
    buffers.gatherShares();
    this.#variables.forEach((whole, index) => {
      const values = new Float32Array(whole.size);
      buffers.copyOut(index, values);
      assign(whole, values);
    });
  }

  /** From every rank's optimizer state to the state of an optimizer that is not sharded. */
  gatherState(slots: NamedTensor[]): NamedTensor[] {
    return slots.map(({ name, tensor }, slot) => {
      const whole = this.#ownerOf(slot);
      const values = new Float32Array(tensor.size * this.#group.size);
      this.#group.allGatherSingleSync(values, tensor.dataSync<"float32">(), {
        label: "optimizer state",
      });
      return {
        name: whole.name + name.slice(name.lastIndexOf("/")),
        tensor: tf.tensor(values.subarray(0, whole.size), whole.shape),
      };
    });
  }

  /** The reverse of `gatherState`. */
  cutState(slots: NamedTensor[]): NamedTensor[] {
    slots.forEach(({ name, tensor }, slot) => {
      const whole = this.#ownerOf(slot);
      if (tf.util.arraysEqual(tensor.shape, whole.shape)) return;
      throw invalidArgument(
        `the state "${name}" has shape ${show(tensor.shape)}, but "${whole.name}" has ${show(whole.shape)}`,
      );
    });
    return slots.map(({ name, tensor }) => ({ name, tensor: this.#cut(tensor) }));
  }

  dispose(): void {
    tf.dispose([...this.standIns]);
  }

  /** An optimizer lists one kind of state for every variable, then the next kind. */
  #ownerOf(slot: number): tf.Variable {
    return this.#variables[slot % this.#variables.length]!;
  }

  #cut(whole: tf.Tensor): tf.Tensor1D {
    const share = new Float32Array(shareLength(whole.size, this.#group.size));
    const start = this.#group.rank * share.length;
    share.set(whole.dataSync().subarray(start, start + share.length));
    return tf.tensor1d(share);
  }
}
