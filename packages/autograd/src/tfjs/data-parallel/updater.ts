// One update of a `distributedOptimizer`: collect gradients, sum them over the ranks, check, clip, and apply.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { followSums, withLossWeight } from "../../data-parallel/batch-statistics.js";
import { invalidArgument } from "../../errors.js";
import { OptimizerState } from "../optimizer/state.js";
import { clip, normOf } from "./clipping.js";
import { DriftCheck } from "./drift-check.js";
import { BypassGuard } from "./bypass-guard.js";
import type { Settings } from "./options.js";
import { Reducer, type Gradients } from "./reducer.js";
import type { Replica } from "./replica.js";

/** Calls `give` at most once per trained variable, by its index, as soon as its gradient is known. */
export type GradientSource = (give: (index: number, gradient?: tf.Tensor) => void) => void;

type Counts<List> = { [Index in keyof List]: number };
type Sums<Lists> = { [Index in keyof Lists]: Counts<Lists[Index]> };

const ADVICE = "To go on from the state of one, call optimizer.broadcastState(root) on every rank";

const nothingCollected = () => ({ batches: 0, samples: 0, used: new Set<number>() });

export class Updater {
  readonly state: OptimizerState;
  /** The step count before an update that threw. A sharded one may have changed slots, but no weight. */
  unfinishedUpdate: number | undefined;
  readonly #group: ProcessGroup;
  readonly #replica: Replica;
  readonly #settings: Settings;
  readonly #reducer: Reducer;
  readonly #drift: DriftCheck;
  readonly #guard: BypassGuard;
  /** What this rank has collected since the last update. */
  #collected = nothingCollected();
  /** How many batches short of full updates this rank has been, since it called `drain`. */
  #lag = 0;
  /** A round that throws half-way leaves partial sums, some perhaps in flight, that no later one may use. */
  #isHalfWay = false;

  constructor(optimizer: tf.Optimizer, group: ProcessGroup, replica: Replica, settings: Settings) {
    this.#group = group;
    this.#replica = replica;
    this.#settings = settings;
    this.#reducer = new Reducer(group, replica.trained, settings);
    this.#drift = new DriftCheck(group, replica.compared, ADVICE);
    this.#guard = new BypassGuard(group, replica.compared, optimizer);
    this.state = new OptimizerState(optimizer, replica.trained, this.#reducer.shards);
  }

  /** Takes the mean gradient of a batch of `samples`, and updates the weights if it is the last. */
  addBatch(samples: number, source: GradientSource): void {
    this.#begin();
    this.#guard.noteBatch();
    const isLast = ++this.#collected.batches === this.#settings.accumulationSteps;
    // A rank in `join()` could not tell a bucket from the next exchange of batch statistics.
    const sendsEarly = isLast && this.#replica.statisticsGroups.length === 0;
    this.#collected.samples += samples;
    const give: Parameters<GradientSource>[0] = (index, gradient) => {
      // The mean over an empty batch is NaN, which a weight of zero would not cancel.
      if (gradient && samples > 0) {
        this.#reducer.add(index, gradient, samples);
        this.#collected.used.add(index);
      }
      if (sendsEarly) this.#reducer.release(index);
    };
    withLossWeight(
      () => samples,
      () => source(give),
    );
    if (isLast) this.#update();
    this.#isHalfWay = false;
  }

  /**
   * Takes part in updates, with what it has collected or with nothing, until no rank has a batch. Tells
   * whether there were any.
   */
  drain(): boolean {
    try {
      for (let updates = 0; ; updates++) {
        this.#begin();
        this.#lag += this.#settings.accumulationSteps - this.#collected.batches;
        if (!this.#update()) return updates > 0;
      }
    } finally {
      this.#lag = 0;
    }
  }

  /** Forgets the gradients that have been accumulated, when the weights that they belong to are replaced. */
  discard(): void {
    this.#reducer.discard();
    this.#collected = nothingCollected();
  }

  dispose(): void {
    this.discard();
    this.#guard.dispose();
    this.state.origin = undefined;
    this.state.shards?.dispose();
  }

  #begin(): void {
    if (this.#isHalfWay) {
      throw invalidArgument(
        "an earlier step failed half-way: regroup() in a new group, or make a new distributedOptimizer",
      );
    }
    this.#isHalfWay = true;
  }

  /** Runs one update with the other ranks, and tells whether any rank had a batch. */
  #update(): boolean {
    const own = this.#collected;
    // A rank that has missed a synchronized pass has missed its update of the moving statistics.
    const missedPass = this.#replica.statisticsGroups.map(followSums).includes(true);
    const ownShare = missedPass ? 0 : own.samples;
    this.#reducer.flush();
    const [[batches, samples, shares, sharers], users, changers] = this.#sumCounts([
      [own.batches, own.samples, ownShare, ownShare > 0],
      this.#replica.trained.map((_, index) => own.used.has(index)),
      this.#replica.changes(),
    ]);
    tf.tidy(() => {
      const gradients = this.#reducer.take(users.map(Boolean), samples);
      this.#collected = nothingCollected();
      this.#isHalfWay = false;
      if (samples === 0) return void this.#drift.catchUp(this.state, this.#lag);
      this.#drift.check(this.state, this.#lag);
      this.#guard.allow(() => this.#apply(gradients));
      if (shares > 0) this.#replica.average(changers, sharers, ownShare / shares);
    });
    return batches > 0;
  }

  /** Sums lists of counts and flags over the ranks, in one call. */
  #sumCounts<const Lists extends (number | boolean)[][]>(lists: Lists): Sums<Lists> {
    const sums = Float64Array.from(lists.flat() as (number | boolean)[], Number);
    if (this.#group.size > 1) this.#group.allReduceSync(sums, { label: "samples" });
    let next = 0;
    return lists.map((list) => list.map(() => sums[next++]!)) as Sums<Lists>;
  }

  #apply(gradients: Gradients): void {
    const { clipNorm } = this.#settings;
    const { optimizer, shards } = this.state;
    const norm = clipNorm < Infinity ? normOf(gradients, [shards?.group]) : 0;
    this.unfinishedUpdate = optimizer.iterations;
    this.#reducer.apply(clip(gradients, norm, clipNorm), (named) =>
      optimizer.applyGradients(named),
    );
    this.unfinishedUpdate = undefined;
    this.#drift.noteUpdate(this.state);
  }
}
