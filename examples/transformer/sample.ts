// Lets the GPT continue a piece of the text, a character at a time.
import * as tf from "@tensorflow/tfjs";
import { random } from "./batches.ts";
import type { Run } from "./training.ts";

const TEMPERATURE = 0.8;

/** Samples a token from the softmax of the logits, given a uniform random number. */
function sampleToken(logits: number[], uniform: number): number {
  const highest = logits.reduce((a, b) => Math.max(a, b));
  const weights = logits.map((logit) => Math.exp((logit - highest) / TEMPERATURE));
  let left = uniform * weights.reduce((a, b) => a + b);
  return weights.findIndex((weight, id) => (left -= weight) < 0 || id === weights.length - 1);
}

/** The last stage's ranks each score their own tokens. Gives nothing on the other stages. */
function nextLogits({ mesh, pipeline }: Run, tokens: number[]): number[] | undefined {
  return tf.tidy(() => {
    const outputs = pipeline.forward([{ rows: [{ tokens }], firstRow: 0, samples: 1 }]);
    if (!outputs) return undefined;
    const [[logits]] = outputs;
    const [, , ownTokens] = logits.shape;
    const own = [...logits.dataSync().subarray(-ownTokens)];
    return mesh.tp.allGatherObjectSync(own).flat();
  });
}

/** Continues the text's start by `length` characters. Every rank of a replica must call it. */
export function sampleText(run: Run, length: number): string {
  const { mesh, text, options } = run;
  const ids = [...text.ids.subarray(0, options.sequence)];
  while (ids.length < options.sequence + length) {
    const logits = nextLogits(run, ids.slice(-options.sequence));
    const id =
      logits && sampleToken(logits.slice(0, text.specialToken), random(options.seed, ids.length));
    ids.push(mesh.pp.broadcastObjectSync(id, mesh.pp.size - 1));
  }
  return ids.map((id) => text.characters[id]).join("");
}
