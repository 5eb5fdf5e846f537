// A training run at any layout: setting it up, and its steps.
import {
  CheckpointError,
  loadCheckpoint,
  patchWasmBackend,
  saveCheckpoint,
} from "@rankwise/autograd/tfjs";
import type { CheckpointOptions, Pipeline } from "@rankwise/autograd/tfjs";
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { Adam } from "./adam.ts";
import { microbatchesOf } from "./batches.ts";
import type { Batch } from "./batches.ts";
import { buildTransformer } from "./model/transformer.ts";
import type { Mesh } from "./model/transformer.ts";
import { UsageError } from "./options.ts";
import type { Options } from "./options.ts";
import { loadText } from "./text.ts";
import type { Text } from "./text.ts";

export interface Run {
  world: ProcessGroup;
  options: Options;
  text: Text;
  mesh: Mesh;
  pipeline: Pipeline<Batch>;
  /** What a checkpoint holds. */
  state: CheckpointOptions & { optimizer: tf.Optimizer };
  /** The steps that a checkpoint had completed before this run. */
  stepsDone: number;
}

/** What a checkpoint must match, since different models can have weights of the same shapes. */
type Fingerprint = Record<string, string | number>;

type Metadata = Fingerprint & { step: number };

await tf.setBackend("wasm");
patchWasmBackend();

const fingerprintOf = ({ model, layers, heads }: Options, { characters }: Text): Fingerprint => ({
  "--model": model,
  "--layers": layers,
  "--heads": heads,
  "the characters": characters.join(""),
});

/** Loads the checkpoint and gives its step, or 0 if there is none. */
async function resume(
  world: ProcessGroup,
  folder: string,
  state: CheckpointOptions,
  fingerprint: Fingerprint,
): Promise<number> {
  let saved: Partial<Metadata>;
  try {
    // Another program's checkpoint may have no metadata.
    saved = (await loadCheckpoint(world, folder, state)) ?? {};
  } catch (error) {
    if (error instanceof CheckpointError && error.code === "ERR_CHECKPOINT_MISSING") return 0;
    throw error;
  }
  for (const [name, value] of Object.entries(fingerprint)) {
    if (saved[name] === value) continue;
    const [theirs, ours] = [saved[name], value].map((either) => JSON.stringify(either));
    throw new UsageError(`the checkpoint in ${folder} is for ${name} ${theirs}, not ${ours}`);
  }
  return saved.step ?? 0;
}

export async function setUp(world: ProcessGroup, options: Options): Promise<Run> {
  const text = await loadText(world, options);
  const mesh = await world.mesh({ pp: options.pp, dp: options.dp, tp: options.tp });
  const pipeline = buildTransformer(mesh, options, text.vocabularySize);
  const state = { parameters: pipeline.parameters, optimizer: new Adam(options.learningRate) };
  const folder = options.checkpointDir;
  const stepsDone = folder ? await resume(world, folder, state, fingerprintOf(options, text)) : 0;
  return { world, options, text, mesh, pipeline, state, stepsDone };
}

/** Yields after each step, on every rank. */
export async function* train(run: Run): AsyncGenerator<{ step: number; loss: number }> {
  const { world, options, text, mesh, pipeline, state, stepsDone } = run;
  for (let step = stepsDone + 1; step <= options.steps; step++) {
    const microbatches = microbatchesOf(step, mesh.dp.rank, text, options);
    const { loss } = pipeline.trainStep(microbatches, state.optimizer);
    if (options.checkpointDir && (step % options.saveEvery === 0 || step === options.steps)) {
      const metadata: Metadata = { step, ...fingerprintOf(options, text) };
      await saveCheckpoint(world, options.checkpointDir, { ...state, metadata });
    }
    yield { step, loss };
  }
}
