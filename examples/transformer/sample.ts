// Lets the GPT continue a piece of the text, a character at a time.
import * as tf from "@tensorflow/tfjs";
import { draw } from "./batches.ts";

const TEMPERATURE = 0.8;

function choose(logits, uniform) {
  const highest = logits.reduce((a, b) => Math.max(a, b));
  const weights = logits.map((logit) => Math.exp((logit - highest) / TEMPERATURE));
  let left = uniform * weights.reduce((a, b) => a + b);
  return weights.findIndex((weight, id) => (left -= weight) < 0 || id === weights.length - 1);
}

/** The last stage's ranks each score their own tokens. Gives `null` on the other stages. */
function nextLogits({ mesh, pipeline }, tokens) {
  return tf.tidy(() => {
    const outputs = pipeline.forward([{ rows: [{ tokens }], samples: 1 }]);
    if (!outputs) return null;
    const [[logits]] = outputs;
    const own = [...logits.dataSync().subarray(-logits.shape.at(-1))];
    return mesh.tp.allGatherObjectSync(own).flat();
  });
}

/** Every rank of a replica calls it, and gets the same text. */
export function sampleText(run, length) {
  const { mesh, text, options } = run;
  const ids = [...text.ids.subarray(0, options.sequence)];
  while (ids.length < options.sequence + length) {
    const logits = nextLogits(run, ids.slice(-options.sequence));
    const id = logits && choose(logits.slice(0, text.marker), draw(options.seed, ids.length));
    ids.push(mesh.pp.broadcastObjectSync(id, mesh.pp.size - 1));
  }
  return ids.map((id) => text.characters[id]).join("");
}
