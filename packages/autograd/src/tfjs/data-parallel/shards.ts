// ZeRO stage 1: the optimizer sees only this rank's share of each variable, so it keeps state for no more.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { shareLength } from "../../data-parallel/bucket.js";
import type { GradientSums } from "../../data-parallel/gradient-sums.js";
import { assign, viewOf } from "../values.js";

export class Shards {
  readonly group: ProcessGroup;
  readonly variables: readonly tf.Variable[];
  /** This rank's share of each variable, as a flat variable for the optimizer to update. */
  readonly shardVariables: readonly tf.Variable[];

  constructor(group: ProcessGroup, variables: readonly tf.Variable[]) {
    this.group = group;
    this.variables = variables;
    this.shardVariables = variables.map(({ size }) =>
      tf.tidy(() => tf.variable(tf.zeros([shareLength(size, group.size)]), false)),
    );
  }

  /** Runs `step` on the shares, then rebuilds the `chosen` variables from all ranks', through `buffers`. */
  update(buffers: GradientSums, chosen: readonly boolean[], step: () => void): void {
    const indices = [...this.variables.keys()].filter((index) => chosen[index]);
    // Cut afresh, because the program may have loaded other weights since the last step.
    for (const i of indices)
      assign(this.shardVariables[i]!, this.cut(i, viewOf(this.variables[i]!)));
    step();
    for (const i of indices) buffers.share(i).set(viewOf(this.shardVariables[i]!));
    buffers.gatherShares();
    for (const i of indices) {
      const values = new Float32Array(this.variables[i]!.size);
      buffers.copyOut(i, values);
      assign(this.variables[i]!, values);
    }
  }

  /** Which elements of a variable are this rank's. The last ranks may have none. */
  rangeOf(index: number): { start: number; end: number } {
    const [{ size }, length] = [this.variables[index]!, this.shardVariables[index]!.size];
    const boundary = (rank: number) => Math.min(size, rank * length);
    return { start: boundary(this.group.rank), end: boundary(this.group.rank + 1) };
  }

  /** This rank's padded share of a tensor like a variable, from its elements from `offset` on. */
  cut(index: number, values: Float32Array, offset = 0): Float32Array {
    const { start, end } = this.rangeOf(index);
    const share = new Float32Array(this.shardVariables[index]!.size);
    share.set(values.subarray(start - offset, end - offset));
    return share;
  }

  /** The reverse of `cut`. Every rank calls it. */
  gather(index: number, share: Float32Array): Float32Array {
    const values = new Float32Array(share.length * this.group.size);
    this.group.allGatherSingleSync(values, share, { label: "optimizer state" });
    return values.subarray(0, this.variables[index]!.size);
  }

  dispose(): void {
    tf.dispose([...this.shardVariables]);
  }
}
