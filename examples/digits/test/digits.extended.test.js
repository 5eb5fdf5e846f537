// The digit classifier at its defaults, and its checkpoints across different numbers of ranks.
import { mkdtemp, readFile, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";
import { expect, onTestFinished, test } from "vitest";
import { run } from "./run.js";

const on = (ranks, ...args) => run(["--nproc-per-node", `${ranks}`], "../main.js", args);

test("two ranks reach 92%, as does one rank that three take over from", async () => {
  const folder = await mkdtemp(join(tmpdir(), "digits-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const whole = await on(2);
  expect(whole.accuracy).toBeGreaterThanOrEqual(92);

  const first = await on(1, "--epochs", "1", "--checkpoint-dir", folder);
  const second = await on(3, "--epochs", "3", "--checkpoint-dir", folder);
  expect([first.epochs, second.epochs]).toEqual([[1], [2, 3]]);
  expect(first.losses[0]).toBeCloseTo(whole.losses[0], 2);
  expect(second.accuracy).toBeGreaterThanOrEqual(92);

  expect((await readdir(folder)).sort()).toEqual(["model.json", "weights-3.bin"]);
  const fetchFunc = async (url) => new Response(await readFile(join(folder, url)));
  const model = await tf.loadLayersModel(
    tf.io.http("model.json", { fetchFunc, weightUrlConverter: async (name) => name }),
  );
  expect(model.outputShape).toEqual([null, 10]);
});
