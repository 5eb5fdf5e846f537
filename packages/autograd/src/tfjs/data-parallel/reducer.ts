// The data-parallel engine of `distributedOptimizer` and `Pipeline`: from each rank's gradients to their sum.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { GradientSums } from "../../data-parallel/gradient-sums.js";
import { alias, copyToTensor, viewOf, type NamedTensor } from "../values.js";
import type { ReducerSettings } from "./options.js";
import { Shards } from "./shards.js";

/** By variable: its gradient, this rank's share of that if sharded, or `null` if it is not to be updated. */
export type Gradients = (tf.Tensor | null)[];

/** `x * factor`, always as a new tensor. */
const times = (x: tf.Tensor, factor: number) => (factor === 1 ? alias(x) : tf.mul(x, factor));

/**
 * A round is: `add` any number of gradients, `release` each variable as it becomes complete, `flush`,
 * and `take`. Gradients add up on the backend, and leave it only if there is another rank to send to.
 */
export class Reducer {
  readonly shards: Shards | undefined;
  readonly #variables: readonly tf.Variable[];
  readonly #plan: (sizes: number[]) => GradientSums | undefined;
  #sums: GradientSums | undefined;
  #sizes: number[] = [];
  readonly #isCompressed: boolean;
  /** By variable, this rank's sum so far, to be multiplied by `#unit`. */
  readonly #terms = new Map<number, tf.Tensor>();
  /** The round's first weight, so that equal batches need no scaling before the group's own. */
  #unit: number | undefined;
  readonly #released = new Set<number>();

  constructor(
    group: ProcessGroup | undefined,
    variables: readonly tf.Variable[],
    { bucketBytes, shardState, wireDtype }: ReducerSettings,
  ) {
    const peers = group && group.size > 1 && variables.length > 0 ? group : undefined;
    this.#isCompressed = peers !== undefined && wireDtype === "bfloat16";
    const format = { Floats: Float32Array, sharded: shardState, compressed: this.#isCompressed };
    this.shards = peers && shardState ? new Shards(peers, variables) : undefined;
    this.#variables = variables;
    this.#plan = (sizes) => peers && new GradientSums(peers, sizes, bucketBytes, format);
    this.skipFrozen();
  }

  /** Between rounds: gives no room in the buckets to variables that are now frozen, on all ranks alike. */
  skipFrozen(): void {
    const sizes = this.#variables.map(({ size, trainable }) => (trainable ? size : 0));
    if (!tf.util.arraysEqual(sizes, this.#sizes)) this.#sums = this.#plan((this.#sizes = sizes));
  }

  add(index: number, gradient: tf.Tensor, weight = 1): void {
    // Scaling bfloat16 would round it a second time.
    const unit = (this.#unit ??= this.#isCompressed ? 1 : weight);
    const earlier = this.#terms.get(index);
    const sum = tf.tidy(() => {
      const term = times(gradient, weight / unit);
      return earlier ? tf.add(earlier, term) : term;
    });
    earlier?.dispose();
    this.#terms.set(index, tf.keep(sum));
  }

  /** Declares a variable's gradient complete, so that its bucket can leave. */
  release(index: number): void {
    if (!this.#sums || this.#released.has(index)) return;
    const term = this.#terms.get(index);
    this.#released.add(index);
    this.#sums.put(index, term && viewOf(term), this.#unit ?? 1);
    this.#drop(index);
  }

  /** Sends all that is left. */
  flush(): void {
    for (let index = this.#variables.length - 1; index >= 0; index--) this.release(index);
  }

  /** Waits for the sums, and gives the `wanted` ones over `divisor`, in new tensors. */
  take(wanted: readonly boolean[], divisor = 1): Gradients {
    this.#sums?.finish();
    const gradients = this.#variables.map((_, index) => {
      const gradient = wanted[index] ? tf.tidy(() => this.#sumOver(index, divisor)) : null;
      this.#drop(index);
      return gradient;
    });
    this.#released.clear();
    this.#unit = undefined;
    return gradients;
  }

  /** Has `step` run an optimizer on what `take` gave. Sharded, it then fetches the other ranks' results. */
  apply(gradients: Gradients, step: (gradients: NamedTensor[]) => void): void {
    const run = () =>
      step(nameGradients(this.shards?.shardVariables ?? this.#variables, gradients));
    if (this.shards) this.shards.update(this.#sums!, gradients.map(Boolean), run);
    else run();
  }

  /** Forgets the gradients that have not been released. */
  discard(): void {
    for (const index of this.#terms.keys()) this.#drop(index);
    this.#unit = undefined;
  }

  #sumOver(index: number, divisor: number): tf.Tensor {
    const { shape } = (this.shards?.shardVariables ?? this.#variables)[index]!;
    const share = this.#sums?.share(index) as Float32Array | undefined;
    if (share) return times(copyToTensor(share, shape), 1 / divisor);
    const term = this.#terms.get(index);
    return term ? times(term, this.#unit! / divisor) : tf.zeros(shape);
  }

  #drop(index: number): void {
    this.#terms.get(index)?.dispose();
    this.#terms.delete(index);
  }
}

/** Optimizers keep state by position, so a variable with no gradient still takes its place. */
export const nameGradients = (
  variables: readonly tf.Variable[],
  gradients: Gradients,
): NamedTensor[] => variables.map(({ name }, index) => ({ name, tensor: gradients[index]! }));
