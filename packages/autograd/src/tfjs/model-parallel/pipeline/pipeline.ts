// A model cut into stages, trained over a mesh of pipeline, data and tensor parallelism.
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../../../adapter.js";
import { checkSamples } from "../../../data-parallel/average.js";
import { withLossWeight } from "../../../data-parallel/batch-statistics.js";
import { invalidArgument, show } from "../../../errors.js";
import { stagesOf } from "../../../pipeline/schedule.js";
import { timelineOf } from "../../../pipeline/timeline.js";
import { checkAxis, checkShape, equalShare, total } from "../../../rules/shapes.js";
import { clip } from "../../data-parallel/clipping.js";
import { nameGradients, Reducer } from "../../data-parallel/reducer.js";
import { pipelineShards, stateOf } from "../../optimizer/bindings.js";
import type { OptimizerState } from "../../optimizer/state.js";
import { untaped } from "../../tape.js";
import { alias } from "../../values.js";
import { distinctParameters, type Parameter } from "../parameter.js";
import { ParameterCopies } from "./copies.js";
import { infer, train, type StepPlan } from "./executor.js";
import { GradientFeed } from "./feed.js";
import { StageTransfers } from "./stage-transfers.js";
import type { Microbatch, PipelineOptions, Stage } from "./model.js";
import { checkSettings, type Settings } from "./settings.js";

export interface StepResult {
  /** The mean over all samples of all replicas, the same on every rank. */
  loss: number;
  /** Of the whole model's gradient, before any clipping. */
  gradientNorm: number;
}

export interface PipelineGradients extends StepResult {
  /** For `optimizer.applyGradients`, in the order of `parameters`. Frozen ones have a null tensor. */
  gradients: { name: string; tensor: tf.Tensor }[];
}

/** A model cut into stages. Every rank of the mesh constructs one and makes the same blocking calls. */
export class Pipeline<Batch extends Microbatch> {
  /** The parameters of this rank's stages. */
  readonly parameters: readonly Parameter[];
  readonly #settings: Settings<Batch>;
  readonly #stages = new Map<number, Stage<Batch>>();
  readonly #variables: readonly tf.Variable[];
  readonly #copies: ParameterCopies;
  readonly #reducer: Reducer;

  constructor(options: PipelineOptions<Batch>) {
    const { mesh, chunks, stage: build, tied } = (this.#settings = checkSettings(options));
    for (const index of stagesOf(mesh.pp.rank, mesh.pp.size, chunks)) {
      const stage = build(index, mesh.pp.size * chunks);
      if (typeof stage?.forward !== "function" || !Array.isArray(stage.parameters)) {
        throw invalidArgument(`stage ${index} must be { parameters, forward }, not ${show(stage)}`);
      }
      this.#stages.set(index, stage);
    }
    this.parameters = distinctParameters([...this.#stages.values()].flatMap((s) => s.parameters));
    this.#variables = this.parameters.map(({ variable }) => variable);
    this.#copies = new ParameterCopies(mesh, this.parameters, tied);
    this.#reducer = new Reducer(mesh.dp, this.#variables, this.#settings);
    for (const variable of this.#variables) pipelineShards.set(variable, this.#reducer.shards);
  }

  /** One update on this replica's microbatches and the other replicas'. */
  trainStep(microbatches: readonly Batch[], optimizer: tf.Optimizer): StepResult {
    return this.#abortingOnError(() => {
      const state = this.#stateOf(optimizer);
      const { gradients, ...result } = this.#reduce(microbatches, state);
      this.#reducer.apply(gradients, (named) => optimizer.applyGradients(named));
      if (state) this.#copies.noteUpdate(state);
      return result;
    });
  }

  /** The gradient of the mean loss, summed over replicas and tied stages, and clipped. */
  computeGradients(microbatches: readonly Batch[]): PipelineGradients {
    if (this.#settings.shardState) {
      throw invalidArgument("with shardState no rank has a whole gradient: call trainStep()");
    }
    return this.#abortingOnError(() => {
      const { gradients, ...result } = this.#reduce(microbatches);
      return { ...result, gradients: nameGradients(this.#variables, gradients) };
    });
  }

  /** Without gradients: the last stage's outputs by microbatch on its rank, and `null` on the others. */
  forward(microbatches: readonly Batch[]): tf.Tensor[][] | null {
    const { pp } = this.#settings.mesh;
    return this.#abortingOnError(() => {
      const kept: tf.Tensor[][] = [];
      try {
        infer(...this.#plan(microbatches), (microbatch, outputs) => {
          kept[microbatch] = outputs.map((y) => tf.keep(alias(y)));
        });
        return pp.rank === pp.size - 1 ? kept.map((outputs) => outputs.map(alias)) : null;
      } finally {
        tf.dispose(kept);
      }
    });
  }

  /** A `distributedOptimizer` looks after its own state. */
  #stateOf(optimizer: tf.Optimizer): OptimizerState | undefined {
    const state = stateOf(optimizer, this.#variables);
    const own = state.optimizer === optimizer ? state : undefined;
    if (own?.shards === this.#reducer.shards) return own;
    throw invalidArgument("shardState needs a plain optimizer that nothing else uses");
  }

  #reduce(microbatches: readonly Batch[], state?: OptimizerState) {
    const { chunks, clipNorm } = this.#settings;
    const reducer = this.#reducer;
    const batches = microbatches.filter(({ samples }) => checkSamples(samples) > 0);
    const counts = batches.map(({ samples }) => samples);
    const samples = this.#sumOver(["dp"], "samples", total(counts));
    if (samples === 0) throw invalidArgument("no replica has a sample to train on");
    this.#copies.check(state);

    reducer.skipFrozen();
    const weights = counts.map((count) => count / samples);
    const feed = new GradientFeed(reducer, this.#variables, chunks * batches.length);
    // Each backward pass starts from its weight, so its gradients get no other.
    const ownLoss = withLossWeight(
      () => 1,
      () => train(...this.#plan(batches), weights, feed),
    );
    reducer.flush();
    const sums = reducer.take(this.#variables.map(({ trainable }) => trainable));

    this.#copies.sumTied(sums);
    const gradientNorm = this.#copies.norm(sums, reducer.shards?.group);
    const loss = this.#sumOver(["pp", "dp"], "loss", ownLoss);
    return { loss, gradientNorm, gradients: clip(sums, gradientNorm, clipNorm) };
  }

  /** Aborts the mesh if `step` throws, since the other ranks would wait for this one's messages. */
  #abortingOnError<R>(step: () => R): R {
    try {
      return untaped(() => tf.tidy(step as () => tf.TensorContainer) as R);
    } catch (error) {
      this.#reducer.discard();
      for (const group of this.#settings.groups) if (group.size > 1) void group.abort(error);
      throw error;
    }
  }

  #sumOver(axes: ("pp" | "dp")[], label: string, value: number): number {
    const sum = Float64Array.of(value);
    for (const axis of axes) this.#settings.mesh[axis]?.allReduceSync(sum, { label });
    return sum[0]!;
  }

  #plan(batches: readonly Batch[]) {
    const { mesh, chunks, plan } = this.#settings;
    const size = { ranks: mesh.pp.size, chunks, microbatches: batches.length };
    const schedule = plan(size);
    const step: StepPlan = {
      stages: size.ranks * chunks,
      transfers: new StageTransfers(this.#settings, size, timelineOf(schedule, size)),
      run: ({ stage, microbatch }, inputs) =>
        [this.#stages.get(stage)!.forward(inputs, batches[microbatch]!)].flat() as tf.Tensor[],
      shapesInto: (stage, microbatch) => this.#shapesInto(stage, batches[microbatch]!),
    };
    return [step, schedule[mesh.pp.rank]!] as const;
  }

  #shapesInto(stage: number, batch: Batch): Shape[] {
    const { mesh, inputShapes, sequenceParallel } = this.#settings;
    const shapes = inputShapes(stage, batch);
    if (!Array.isArray(shapes) || shapes.length === 0 || !shapes.every(Array.isArray)) {
      throw invalidArgument(`inputShapes must give a list of shapes, but gave ${show(shapes)}`);
    }
    const divided = (shape: Shape) =>
      shape.with(0, equalShare(shape, checkAxis(shape, 0), mesh.tp!.size));
    return shapes.map(checkShape).map((shape) => (sequenceParallel ? divided(shape) : shape));
  }
}
