// Checkpoint files as one process meets them: old, damaged, foreign, or of another model.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadCheckpoint, Parameter, saveCheckpoint } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import { afterEach, describe, expect, test } from "vitest";
import { alone, mesh, temporaryFolder } from "./one-process.js";
import { denseWeights, expectedTensors, newState, trainedState, update } from "./saved-model.js";

/** Written by format version 1 at pp 2 × tp 2. Every later release must open it, so never rewrite it. */
const VERSION_1 = fileURLToPath(new URL("fixtures/version-1", import.meta.url));
const SAVE = readdirSync(VERSION_1).find((name) => name.startsWith("save-"));
const [MANIFEST, SHARD] = ["rankwise-checkpoint.json", join(SAVE, "rank-1.safetensors")];

afterEach(() => tf.disposeVariables());

test("a checkpoint of format version 1 opens", async () => {
  const state = newState(mesh);
  expect(await loadCheckpoint(alone, VERSION_1, state)).toEqual({ step: 1 });
  const [iterations, ...slots] = await state.optimizer.getWeights();
  expect(iterations.tensor.arraySync()).toBe(1);
  const tensors = [
    ...Object.entries(denseWeights(state)).map(([name, dense]) => [`model/${name}`, dense]),
    ...slots.map(({ name, tensor }) => [
      name.replace(/(.*)\/(.*)/, "optimizer/$2/$1"),
      tensor.arraySync(),
    ]),
  ];
  expect(Object.fromEntries(tensors)).toEqual(expectedTensors());
});

test.each([
  ["sgd", 0.1],
  ["momentum", 0.1, 0.9],
  ["adagrad", 0.1],
  ["adadelta", 0.1],
  ["rmsprop", 0.1, 0.9, 0.5, 1e-7, true],
])("%s goes on exactly, also over state that it had, and leaks nothing", async (name, ...args) => {
  const folder = temporaryFolder();
  const state = trainedState(mesh, tf.train[name](...args));
  const { numTensors } = tf.memory();
  await saveCheckpoint(alone, folder, state);
  update(state);
  const expected = tf.tidy(() => denseWeights(state));
  await loadCheckpoint(alone, folder, state);
  update(state);
  expect(tf.memory().numTensors).toBe(numTensors);
  expect(denseWeights(state)).toEqual(expected);
});

test("a part of the model loads without the optimizer", async () => {
  const bias = new Parameter({ name: "bias", shape: [3] });
  await loadCheckpoint(alone, VERSION_1, { parameters: [bias] });
  expect(bias.variable.arraySync()).toEqual([0.5, 1.5, 2.5]);
});

test("a save replaces the one before, and leaves other files alone", async () => {
  const folder = temporaryFolder();
  cpSync(VERSION_1, folder, { recursive: true });
  writeFileSync(join(folder, "save-notes"), "");
  await saveCheckpoint(alone, folder, { parameters: newState(mesh).parameters });
  expect(readdirSync(folder)).toHaveLength(3);
  expect(readdirSync(folder)).toContain("save-notes");
  expect(readdirSync(folder)).not.toContain(SAVE);
  await expect(loadCheckpoint(alone, folder, newState(mesh))).rejects.toThrow(
    "has the state of no optimizer, not of Adam",
  );
});

describe("the error names the file", () => {
  const replacing = (old, text) => (bytes) =>
    Buffer.from(bytes.toString("latin1").replace(old, text), "latin1");

  test.each([
    ["an empty shard", SHARD, () => "", "is truncated"],
    ["a shard cut in its header", SHARD, (bytes) => bytes.subarray(0, 40), "is truncated"],
    ["a shard cut in its data", SHARD, (bytes) => bytes.subarray(0, -4), "is truncated"],
    ["a missing shard", SHARD, () => null, "is missing"],
    ["a flipped bit", SHARD, (bytes) => bytes.with(-1, bytes.at(-1) ^ 1), "is corrupt"],
    ["a web page", SHARD, () => "<html>Not found</html>", "is not a safetensors file"],
    ["zeros", SHARD, (bytes) => bytes.fill(0), "is not a safetensors file"],
    ["another dtype", SHARD, replacing("F32", "I32"), "has no float32 tensor"],
    [
      "foreign safetensors",
      SHARD,
      replacing("rankwise", "whatever"),
      "is not a shard of a Rankwise",
    ],
    ["another rank's shard", SHARD, replacing('"rank":"1"', '"rank":"2"'), "is another shard"],
    ["a cut manifest", MANIFEST, (bytes) => bytes.subarray(0, 99), "is truncated"],
    ["a foreign manifest", MANIFEST, () => "null", "is not the manifest of a Rankwise"],
    ["a manifest that points outside", MANIFEST, replacing(SAVE, ".."), "has a malformed"],
    [
      "a later version",
      MANIFEST,
      replacing(/"version": ?1/, '"version":2'),
      "has format version 2",
    ],
  ])("%s", async (_, file, change, problem) => {
    const folder = temporaryFolder();
    cpSync(VERSION_1, folder, { recursive: true });
    const path = join(folder, file);
    const changed = change(readFileSync(path));
    if (changed === null) rmSync(path);
    else writeFileSync(path, changed);
    await expect(loadCheckpoint(alone, folder, newState(mesh))).rejects.toMatchObject({
      name: "CheckpointError",
      code: problem.includes("version") ? "ERR_CHECKPOINT_VERSION" : "ERR_CHECKPOINT_DAMAGED",
      path,
      message: expect.stringContaining(`${path} ${problem}`),
    });
  });
});

test.each([
  [{ name: "other", shape: [3] }, 'has no "model/other"'],
  [{ name: "bias", shape: [4] }, `has "model/bias" in shape [3], but the model's has [4]`],
])("a model with %o does not fit", async (options, message) => {
  const loading = loadCheckpoint(alone, VERSION_1, { parameters: [new Parameter(options)] });
  await expect(loading).rejects.toMatchObject({
    code: "ERR_CHECKPOINT_MISMATCH",
    message: expect.stringContaining(message),
  });
});

test("parameters that a load could not match with the optimizer's state are refused", async () => {
  const { parameters, optimizer } = trainedState(mesh);
  const save = (others) =>
    saveCheckpoint(alone, temporaryFolder(), { parameters: others, optimizer });
  await expect(save(parameters.toReversed())).rejects.toThrow("not in their order");
  await expect(save(parameters.slice(1))).rejects.toThrow('"embedding/m" is not among the');
  await expect(save([...parameters, ...newState(mesh).parameters])).rejects.toThrow(
    'two parameters are named "embedding"',
  );
});
