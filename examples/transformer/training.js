// A training run at any layout: setting it up, and its steps.
import { loadCheckpoint, patchWasmBackend, saveCheckpoint } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { Adam } from "./adam.js";
import { microbatchesOf } from "./batches.js";
import { buildTransformer } from "./model/transformer.js";
import { loadText } from "./text.js";

await tf.setBackend("wasm");
patchWasmBackend();

/** The steps that the checkpoint has behind it, or 0 if there is none. */
async function resume(world, folder, state) {
  try {
    return (await loadCheckpoint(world, folder, state)).step;
  } catch (error) {
    if (error.code === "ERR_CHECKPOINT_MISSING") return 0;
    throw error;
  }
}

export async function setUp(world, options) {
  const text = await loadText(world, options);
  const mesh = await world.mesh({ pp: options.pp, dp: options.dp, tp: options.tp });
  const pipeline = buildTransformer(mesh, options, text.vocabularySize);
  const state = { parameters: pipeline.parameters, optimizer: new Adam(options.learningRate) };
  const stepsDone = options.checkpointDir ? await resume(world, options.checkpointDir, state) : 0;
  return { world, options, text, mesh, pipeline, state, stepsDone };
}

/** Gives `{ step, loss }` after each step, on every rank. */
export async function* train({ world, options, text, mesh, pipeline, state, stepsDone }) {
  for (let step = stepsDone + 1; step <= options.steps; step++) {
    const microbatches = microbatchesOf(step, mesh.dp.rank, text, options);
    const { loss } = pipeline.trainStep(microbatches, state.optimizer);
    if (options.checkpointDir && (step % options.saveEvery === 0 || step === options.steps)) {
      await saveCheckpoint(world, options.checkpointDir, { ...state, metadata: { step } });
    }
    yield { step, loss };
  }
}
