// One data-parallel update: collect gradients, sum them over the ranks, clip, and apply.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { Floats } from "../../data-parallel/bucket.js";
import { GradientSums, scale } from "../../data-parallel/gradient-sums.js";
import { invalidArgument } from "../../errors.js";
import { total } from "../../rules/shapes.js";
import type { Settings } from "./options.js";
import type { Replica } from "./replica.js";
import { Shards } from "./shards.js";

/** Calls `give` at most once per trained variable, by its index, as soon as its gradient is known. */
export type GradientSource = (give: (index: number, gradient?: tf.Tensor) => void) => void;

function sumOfSquares(values: Floats): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i]! * values[i]!;
  return sum;
}

export class Updater {
  readonly shards: Shards | undefined;
  readonly #optimizer: tf.Optimizer;
  readonly #group: ProcessGroup;
  readonly #replica: Replica;
  readonly #settings: Settings;
  readonly #sums: GradientSums;
  /** Since the last update, on this rank. */
  #collected = { batches: 0, samples: 0, used: new Set<number>() };
  #interrupted = false;

  constructor(optimizer: tf.Optimizer, group: ProcessGroup, replica: Replica, settings: Settings) {
    this.#optimizer = optimizer;
    this.#group = group;
    this.#replica = replica;
    this.#settings = settings;
    this.shards = settings.shardState ? new Shards(group, replica.trained) : undefined;
    const sizes = replica.trained.map(({ size }) => size);
    this.#sums = new GradientSums(group, sizes, settings.bucketBytes, {
      Floats: Float32Array,
      sharded: settings.shardState,
      compressed: settings.wireDtype === "bfloat16",
    });
  }

  /** Takes the mean gradient of a batch of `samples`, and updates the weights if it is the last. */
  addBatch(samples: number, source: GradientSource): void {
    this.#uninterrupted(() => {
      const isLast = ++this.#collected.batches === this.#settings.accumulationSteps;
      this.#collected.samples += samples;
      source((index, gradient) => {
        // The mean over an empty batch is NaN, which a weight of zero would not cancel.
        if (gradient && samples > 0) {
          this.#sums.add(index, gradient.dataSync(), samples);
          this.#collected.used.add(index);
        }
        if (isLast) this.#sums.release(index);
      });
      if (isLast) this.#update();
    });
  }

  /** Takes part in updates, with what it has collected or with nothing, until no rank has a batch. */
  drain(): void {
    this.#uninterrupted(() => {
      while (this.#update());
    });
  }

  /** A step that throws half-way leaves partial sums, some perhaps in flight, that no later one may use. */
  #uninterrupted(step: () => void): void {
    if (this.#interrupted) {
      throw invalidArgument("an earlier step failed half-way: make a new distributedOptimizer");
    }
    this.#interrupted = true;
    step();
    this.#interrupted = false;
  }

  /** Tells whether any rank had a batch. */
  #update(): boolean {
    this.#sums.finish();
    const { batches, samples, used, changed } = this.#census();
    if (samples > 0) {
      this.#apply(used, samples);
      this.#replica.average(changed, this.#collected.samples / samples);
    }
    this.#sums.clear();
    this.#collected = { batches: 0, samples: 0, used: new Set() };
    return batches > 0;
  }

  /** What was collected on all ranks together, and which untrained variables changed on any. */
  #census() {
    const { batches, samples, used } = this.#collected;
    const usage = this.#replica.trained.map((_, index) => used.has(index));
    const counts = Float64Array.from(
      [batches, samples, ...usage, ...this.#replica.changes()],
      Number,
    );
    this.#group.allReduceSync(counts, { label: "samples" });
    const flags = Array.from(counts.subarray(2), (count) => count > 0);
    return {
      batches: counts[0]!,
      samples: counts[1]!,
      used: flags.slice(0, usage.length),
      changed: flags.slice(usage.length),
    };
  }

  #apply(used: readonly boolean[], samples: number): void {
    const targets = this.shards?.standIns ?? this.#replica.trained;
    const sums = targets.map((_, index) => this.#sums.share(index));
    const factor = 1 / Math.max(samples, this.#norm(sums) / this.#settings.clipNorm);
    const step = () =>
      tf.tidy(() => {
        // Optimizers keep state by position, so a variable that no rank used still takes its place.
        const gradients = targets.map(({ name, shape }, index) => {
          if (!used[index]) return { name, tensor: null as unknown as tf.Tensor };
          scale(sums[index]!, factor);
          // A copy, because the cpu backend would keep the array, and the optimizer may keep the tensor.
          return { name, tensor: tf.tensor(new Float32Array(sums[index]!), shape) };
        });
        this.#optimizer.applyGradients(gradients);
      });
    if (this.shards) this.shards.update(this.#sums, step);
    else step();
  }

  /** The norm of all the sums together, or 0 if nothing is to be clipped. */
  #norm(sums: readonly Floats[]): number {
    if (this.#settings.clipNorm === Infinity) return 0;
    const squares = Float64Array.of(total(sums.map(sumOfSquares)));
    if (this.shards) this.#group.allReduceSync(squares, { label: "gradient norm" });
    return Math.sqrt(squares[0]!);
  }
}
