// GPT, BERT and the encoder-decoder as one sequence of modules, cut into a pipeline's stages.
import {
  checkpointActivations,
  parallelDropout,
  Parameter,
  Pipeline,
  scatterToSequenceParallelRegion,
  VocabParallelEmbedding,
  vocabParallelCrossEntropy,
} from "@rankwise/autograd/tfjs";
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs";
import type { Batch, Row } from "../batches.ts";
import { decoderSequence } from "../options.ts";
import type { Options } from "../options.ts";
import { layerNorm, transformerLayer } from "./layer.ts";
import type { ModelConfig } from "./types.ts";

/** This rank's group along each axis: pipeline, data and tensor parallelism. */
export type Mesh = Record<"pp" | "dp" | "tp", ProcessGroup>;

interface Module {
  parameters: Parameter[];
  /** Takes and gives the activations, followed in the decoder by the encoder's output. */
  apply(inputs: tf.Tensor[], batch: Batch): tf.Tensor[];
}

/** A field that all rows have, as [sequence, batch]. */
function idsOf({ rows }: Batch, field: keyof Row): tf.Tensor {
  const byRow = rows.map((row) => row[field]!);
  const byPosition = byRow[0].map((_, position) => byRow.map((ids) => ids[position]));
  return tf.tensor2d(byPosition, undefined, "int32");
}

function embed(
  field: keyof Row,
  length: number,
  embedding: VocabParallelEmbedding,
  { shared, hidden }: ModelConfig,
): Module {
  const { group, seed, sequenceParallel } = shared;
  const shape = [length, 1, hidden];
  const positions = new Parameter({ name: `${field}.positions`, shape, std: 0.02, seed });
  return {
    parameters: [embedding.weight, positions],
    apply(encoded, batch) {
      const all = positions.variable;
      const own = sequenceParallel ? scatterToSequenceParallelRegion(all, group) : all;
      return [embedding.apply(idsOf(batch, field)).add(own), ...encoded];
    },
  };
}

function normalize(name: string, config: ModelConfig): Module {
  const norm = layerNorm(name, config);
  return { parameters: norm.parameters, apply: ([x]) => [norm.apply(x)] };
}

/** Gives the loss, or without targets this rank's logits. */
function predict(embedding: VocabParallelEmbedding, config: ModelConfig): Module {
  const { shared, vocabularySize } = config;
  const { group } = shared;
  return {
    parameters: embedding.parameters,
    apply([x], batch) {
      const logits = embedding.logits(x);
      if (!batch.rows[0].targets) return [logits];
      const targets = idsOf(batch, "targets");
      const losses = vocabParallelCrossEntropy(logits, targets, { group, vocabularySize });
      return [losses.sum().div(batch.samples)];
    },
  };
}

function layer(index: number, config: ModelConfig): Module {
  const inDecoder = index >= config.firstDecoderLayer;
  const causal = inDecoder || config.model === "gpt";
  const body = transformerLayer(`layer${index}`, config, { causal, crossAttention: inDecoder });
  return {
    parameters: body.parameters,
    apply([x, ...encoded], batch) {
      const run = (input: tf.Tensor, memory?: tf.Tensor) => body.apply(input, batch, memory);
      const y = config.checkpointActivations
        ? checkpointActivations(run, x, ...encoded)
        : tf.tidy(() => run(x, ...encoded));
      return [y, ...encoded];
    },
  };
}

/** A layer, with what goes before and after it. */
function* modulesAround(
  index: number,
  embedding: () => VocabParallelEmbedding,
  config: ModelConfig,
): Generator<Module> {
  if (index === 0) yield embed("tokens", config.sequence, embedding(), config);
  if (index === config.firstDecoderLayer) {
    yield embed("decoderTokens", decoderSequence(config), embedding(), config);
  }
  yield layer(index, config);
  if (index === config.firstDecoderLayer - 1) yield normalize("encoder.norm", config);
  if (index === config.layers - 1) {
    yield normalize("output.norm", config);
    yield predict(embedding(), config);
  }
}

/** Builds only this rank's slices of this rank's stages. */
export function buildTransformer(
  mesh: Mesh,
  options: Options,
  vocabularySize: number,
): Pipeline<Batch> {
  const { seed, sequenceParallel, layers, hidden, dropout: rate } = options;
  const config: ModelConfig = {
    ...options,
    vocabularySize,
    shared: { group: mesh.tp, seed, sequenceParallel },
    firstDecoderLayer: options.model === "encdec" ? Math.floor(layers / 2) : Infinity,
    outputStd: 0.02 / Math.sqrt(2 * layers),
    dropout: (x, name, { step }, offset) =>
      rate > 0 && step ? parallelDropout(x, { rate, seed: `${seed}/${step}/${name}`, offset }) : x,
  };

  // Created on first use, because a stage of layers alone has no embedding.
  let table: VocabParallelEmbedding | undefined;
  const embedding = () =>
    (table ??= new VocabParallelEmbedding({
      ...config.shared,
      name: "embedding",
      vocabularySize,
      features: hidden,
    }));
  const firstLayerOf = (stage: number) =>
    Math.floor((stage * layers) / (mesh.pp.size * options.chunks));

  return new Pipeline<Batch>({
    mesh,
    schedule: options.schedule,
    chunks: options.chunks,
    sequenceParallel,
    scatterGather: options.scatterGather,
    tied: ["embedding.weight"],
    clipNorm: 1,
    stage(stage) {
      const modules: Module[] = [];
      for (let index = firstLayerOf(stage); index < firstLayerOf(stage + 1); index++) {
        modules.push(...modulesAround(index, embedding, config));
      }
      return {
        parameters: modules.flatMap(({ parameters }) => parameters),
        forward: (inputs, batch) => modules.reduce((xs, module) => module.apply(xs, batch), inputs),
      };
    },
    inputShapes(stage, { rows }) {
      const inDecoder = firstLayerOf(stage) > config.firstDecoderLayer;
      const lengths = [...(inDecoder ? [decoderSequence(options)] : []), options.sequence];
      return lengths.map((length) => [length, rows.length, hidden]);
    },
  });
}
