// What the CNN must do on each backend.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { run } from "./run.js";

/** The checksums of all weights and slots, and the optimizer's scalars and every step's loss. */
async function contentsOf(folder) {
  const { tensors, state } = JSON.parse(
    await readFile(join(folder, "rankwise-checkpoint.json"), "utf8"),
  );
  return { tensors, state };
}

/** It trains for two epochs on 2 ranks, and the rest on `lastSize`. */
export async function checkCnn(backend, lastSize, env) {
  const root = await mkdtemp(join(tmpdir(), "digits-"));
  onTestFinished(() => rm(root, { recursive: true }));
  const [unbroken, killed] = [join(root, "unbroken"), join(root, "killed")];
  const train = (ranks, script, folder, ...args) =>
    run(
      ["--nproc-per-node", `${ranks}`, "--max-restarts", script === "crash-once.ts" ? "1" : "0"],
      script,
      ["--model", "cnn", "--backend", backend, "--checkpoint-dir", folder, ...args],
      env,
    );

  await train(2, "../main.ts", unbroken, "--epochs", "2");
  expect((await train(2, "crash-once.ts", killed, "--epochs", "2")).epochs).toEqual([1, 2, 2]);
  expect(await contentsOf(killed)).toEqual(await contentsOf(unbroken));

  const { epochs, accuracy } = await train(lastSize, "../main.ts", killed);
  expect(epochs).toEqual([3, 4, 5]);
  expect(accuracy).toBeGreaterThanOrEqual(97);
}
