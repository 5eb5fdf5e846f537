// A training run at any layout: setting it up, and its steps.
import { loadCheckpoint, patchWasmBackend, saveCheckpoint } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { Adam } from "./adam.ts";
import { microbatchesOf } from "./batches.ts";
import { buildTransformer } from "./model/transformer.ts";
import { UsageError } from "./options.ts";
import { loadText } from "./text.ts";

await tf.setBackend("wasm");
patchWasmBackend();

/** What a checkpoint is good for. The weights' shapes alone would let some other models pass. */
const identityOf = ({ model, layers, heads }, { characters }) => ({
  "--model": model,
  "--layers": layers,
  "--heads": heads,
  "the characters": characters.join(""),
});

/** The steps that the checkpoint has behind it, or 0 if there is none. */
async function resume(world, folder, state, identity) {
  const saved = await loadCheckpoint(world, folder, state).catch((error) => {
    if (error.code === "ERR_CHECKPOINT_MISSING") return { step: 0, ...identity };
    throw error;
  });
  for (const [name, value] of Object.entries(identity)) {
    if (saved?.[name] === value) continue;
    const [theirs, ours] = [saved?.[name], value].map((either) => JSON.stringify(either));
    throw new UsageError(`the checkpoint in ${folder} is for ${name} ${theirs}, not ${ours}`);
  }
  return saved.step;
}

export async function setUp(world, options) {
  const text = await loadText(world, options);
  const mesh = await world.mesh({ pp: options.pp, dp: options.dp, tp: options.tp });
  const pipeline = buildTransformer(mesh, options, text.vocabularySize);
  const state = { parameters: pipeline.parameters, optimizer: new Adam(options.learningRate) };
  const folder = options.checkpointDir;
  const stepsDone = folder ? await resume(world, folder, state, identityOf(options, text)) : 0;
  return { world, options, text, mesh, pipeline, state, stepsDone };
}

/** Gives `{ step, loss }` after each step, on every rank. */
export async function* train({ world, options, text, mesh, pipeline, state, stepsDone }) {
  for (let step = stepsDone + 1; step <= options.steps; step++) {
    const microbatches = microbatchesOf(step, mesh.dp.rank, text, options);
    const { loss } = pipeline.trainStep(microbatches, state.optimizer);
    if (options.checkpointDir && (step % options.saveEvery === 0 || step === options.steps)) {
      const metadata = { step, ...identityOf(options, text) };
      await saveCheckpoint(world, options.checkpointDir, { ...state, metadata });
    }
    yield { step, loss };
  }
}
