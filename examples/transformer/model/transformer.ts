// GPT, BERT and the encoder-decoder as one chain of links, cut into a pipeline's stages.
// A link takes and gives a list of tensors: the activations and, in the decoder, the encoder's output.
import {
  checkpointActivations,
  parallelDropout,
  Parameter,
  Pipeline,
  scatterToSequenceParallelRegion,
  VocabParallelEmbedding,
  vocabParallelCrossEntropy,
} from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import { decoderSequence } from "../options.ts";
import { layerNorm, transformerLayer } from "./layer.ts";

/** One field of all rows, as [sequence, batch]. */
const idsOf = ({ rows }, field) =>
  tf.tensor2d(
    rows[0][field].map((_, position) => rows.map((row) => row[field][position])),
    undefined,
    "int32",
  );

function embed(field, length, embedding, { shared, hidden }) {
  const { group, seed, sequenceParallel } = shared;
  const shape = [length, 1, hidden];
  const positions = new Parameter({ name: `${field}.positions`, shape, std: 0.02, seed });
  return {
    parameters: [embedding.weight, positions],
    apply(carried, batch) {
      const all = positions.variable;
      const own = sequenceParallel ? scatterToSequenceParallelRegion(all, group) : all;
      return [embedding.apply(idsOf(batch, field)).add(own), ...carried];
    },
  };
}

function normalize(name, config) {
  const norm = layerNorm(name, config);
  return { parameters: norm.parameters, apply: ([x]) => [norm.apply(x)] };
}

/** Gives the loss, or without targets this rank's logits. */
function predict(embedding, { shared: { group }, vocabularySize }) {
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

function layer(index, config) {
  const inDecoder = index >= config.firstDecoderLayer;
  const causal = inDecoder || config.model === "gpt";
  const body = transformerLayer(`layer${index}`, config, { causal, crossAttention: inDecoder });
  return {
    parameters: body.parameters,
    apply([x, ...carried], batch) {
      const run = (input, memory) => body.apply(input, memory, batch);
      const y = config.checkpointActivations
        ? checkpointActivations(run, x, ...carried)
        : tf.tidy(() => run(x, ...carried));
      return [y, ...carried];
    },
  };
}

/** A layer, with what goes before and after it. */
function* linksAround(index, embedding, config) {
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
export function buildTransformer(mesh, options, vocabularySize) {
  const { seed, sequenceParallel, layers, hidden, dropout: rate } = options;
  const config = {
    ...options,
    vocabularySize,
    shared: { group: mesh.tp, seed, sequenceParallel },
    firstDecoderLayer: options.model === "encdec" ? Math.floor(layers / 2) : Infinity,
    outputStd: 0.02 / Math.sqrt(2 * layers),
    dropout: (x, name, { step }, offset) =>
      rate > 0 && step ? parallelDropout(x, { rate, seed: `${seed}/${step}/${name}`, offset }) : x,
  };

  let table;
  const embedding = () =>
    (table ??= new VocabParallelEmbedding({
      ...config.shared,
      name: "embedding",
      vocabularySize,
      features: hidden,
    }));
  const firstLayerOf = (stage) => Math.floor((stage * layers) / (mesh.pp.size * options.chunks));

  return new Pipeline({
    mesh,
    schedule: options.schedule,
    chunks: options.chunks,
    sequenceParallel,
    scatterGather: options.scatterGather,
    tied: ["embedding.weight"],
    clipNorm: 1,
    stage(stage) {
      const links = [];
      for (let index = firstLayerOf(stage); index < firstLayerOf(stage + 1); index++) {
        links.push(...linksAround(index, embedding, config));
      }
      return {
        parameters: links.flatMap(({ parameters }) => parameters),
        forward: (inputs, batch) => links.reduce((xs, link) => link.apply(xs, batch), inputs),
      };
    },
    inputShapes(stage, { rows }) {
      const inDecoder = firstLayerOf(stage) > config.firstDecoderLayer;
      const lengths = [...(inDecoder ? [decoderSequence(options)] : []), options.sequence];
      return lengths.map((length) => [length, rows.length, hidden]);
    },
  });
}
