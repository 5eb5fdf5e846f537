// A model cut into stages, trained over a mesh of pipeline, data and tensor parallelism.
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../../../adapter.js";
import { checkSamples } from "../../../data-parallel/average.js";
import { scale } from "../../../data-parallel/gradient-sums.js";
import { invalidArgument, show } from "../../../errors.js";
import { stagesOf } from "../../../pipeline/schedule.js";
import { timelineOf } from "../../../pipeline/timeline.js";
import { checkAxis, checkShape, equalShare, total } from "../../../rules/shapes.js";
import { untaped } from "../../tape.js";
import { alias } from "../operation.js";
import { distinctParameters } from "../parameter.js";
import type { Parameter } from "../parameter.js";
import { Copies } from "./copies.js";
import { infer, train } from "./executor.js";
import type { Work } from "./executor.js";
import { Links } from "./links.js";
import type { Microbatch, PipelineOptions, Stage } from "./model.js";
import { checkSettings } from "./settings.js";
import type { Settings } from "./settings.js";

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

/** Every rank of the mesh constructs one and makes the same calls. They block. */
export class Pipeline<Batch extends Microbatch> {
  /** Those of this rank's stages. */
  readonly parameters: readonly Parameter[];
  readonly #settings: Settings<Batch>;
  readonly #stages = new Map<number, Stage<Batch>>();
  readonly #copies: Copies;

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
    this.#copies = new Copies(mesh, this.parameters, tied);
  }

  /** One update on this replica's microbatches and the other replicas'. */
  trainStep(microbatches: readonly Batch[], optimizer: tf.Optimizer): StepResult {
    return tf.tidy(() => {
      const { gradients, ...result } = this.computeGradients(microbatches);
      optimizer.applyGradients(gradients);
      return result;
    });
  }

  /** The gradient of the mean loss, summed over replicas and tied stages, and clipped. */
  computeGradients(microbatches: readonly Batch[]): PipelineGradients {
    const { clipNorm } = this.#settings;
    return this.#together(() => {
      const batches = microbatches.filter(({ samples }) => checkSamples(samples) > 0);
      const counts = batches.map(({ samples }) => samples);
      const samples = this.#sumOver(["dp"], "samples", total(counts));
      if (samples === 0) throw invalidArgument("no replica has a sample to train on");
      const weights = counts.map((count) => count / samples);
      const { loss: ownLoss, sums } = train(...this.#plan(batches), weights, this.parameters);

      this.#copies.sum(sums);
      const gradientNorm = this.#copies.norm(sums);
      if (gradientNorm > clipNorm)
        for (const sum of sums.values()) scale(sum, clipNorm / gradientNorm);
      const loss = this.#sumOver(["pp", "dp"], "loss", ownLoss);
      const gradients = this.parameters.map((parameter) => {
        const [{ name, shape }, sum] = [parameter.variable, sums.get(parameter)];
        // Optimizers keep state by position, so a frozen parameter still takes its place.
        return { name, tensor: sum ? tf.tensor(sum, shape) : (null as unknown as tf.Tensor) };
      });
      return { loss, gradientNorm, gradients };
    });
  }

  /** Without gradients: the last stage's outputs by microbatch on its rank, and `null` on the others. */
  forward(microbatches: readonly Batch[]): tf.Tensor[][] | null {
    const { pp } = this.#settings.mesh;
    return this.#together(() => {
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

  /** A rank that stops half-way would leave the others waiting, and messages that no step may take. */
  #together<R>(step: () => R): R {
    try {
      return untaped(step);
    } catch (error) {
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
    const { mesh, chunks, plan, scatterGather } = this.#settings;
    const size = { ranks: mesh.pp.size, chunks, microbatches: batches.length };
    const schedule = plan(size);
    const sharers = scatterGather ? mesh.tp : undefined;
    const work: Work = {
      stages: size.ranks * chunks,
      links: new Links(mesh.pp, sharers, size, timelineOf(schedule, size)),
      run: ({ stage, microbatch }, inputs) =>
        [this.#stages.get(stage)!.forward(inputs, batches[microbatch]!)].flat() as tf.Tensor[],
      shapesInto: (stage, microbatch) => this.#shapesInto(stage, batches[microbatch]!),
    };
    return [work, schedule[mesh.pp.rank]!] as const;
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
