// Saves a model and its optimizer in TensorFlow.js's own format, so that a kill never tears it.
import { existsSync } from "node:fs";
import { mkdir, open, readFile, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";

async function writeDurably(path, data) {
  const file = await open(path, "w");
  try {
    await file.writeFile(data);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** The weights go to a new file, and one rename of `model.json`, which names it, commits both. */
export async function saveCheckpoint(model, folder, version) {
  const weightsFile = `weights-${version}.bin`;
  const write = async ({ weightData, weightSpecs, ...description }) => {
    const weightsManifest = [{ paths: [weightsFile], weights: weightSpecs }];
    await mkdir(folder, { recursive: true });
    await writeDurably(
      join(folder, weightsFile),
      new Uint8Array(tf.io.CompositeArrayBuffer.join(weightData)),
    );
    await writeDurably(
      join(folder, "model.json.partial"),
      JSON.stringify({ ...description, weightsManifest }),
    );
    await rename(join(folder, "model.json.partial"), join(folder, "model.json"));
  };
  await model.save(tf.io.withSaveHandler(write), { includeOptimizer: true });
  for (const file of await readdir(folder)) {
    if (/^weights-\d+\.bin$/.test(file) && file !== weightsFile) await rm(join(folder, file));
  }
}

/** What `tf.io.fromMemory` takes, or `null` if `folder` holds no checkpoint. */
export async function readCheckpoint(folder) {
  const path = join(folder, "model.json");
  if (!existsSync(path)) return null;
  try {
    const { weightsManifest, ...description } = JSON.parse(await readFile(path, "utf8"));
    const [{ paths, weights }] = weightsManifest;
    const weightData = new Uint8Array(await readFile(join(folder, paths[0]))).buffer;
    return { ...description, weightSpecs: weights, weightData };
  } catch (cause) {
    throw new Error(`${path} is not a checkpoint of this example: ${cause.message}`, { cause });
  }
}
