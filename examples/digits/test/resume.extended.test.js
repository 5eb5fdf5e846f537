// The digit classifier learns, and survives a kill in the middle of a save.
import { expect, test } from "vitest";
import { run } from "./run.js";

test("it resumes from the last whole checkpoint, and reaches 92%", async () => {
  const flags = ["--nproc-per-node", "2", "--max-restarts", "1"];
  const { stdout, epochs, losses, accuracy } = await run(flags, "crash-once.ts", ["--epochs", "3"]);
  expect(stdout).toContain("Resuming from the checkpoint of epoch 1");
  expect(epochs).toEqual([1, 2, 2, 3]);
  // The same loss the second time shows that the optimizer's state came back too.
  expect(losses[2]).toBe(losses[1]);
  expect(stdout).toMatch(/┤ *[\u2801-\u28ff]/);
  // Each step has a gradient bucket that is awaited, and every call has a label.
  const counts = /ran (\d+) calls: (\d+) labelled, (\d+) async/.exec(stdout).slice(1).map(Number);
  const steps = 2 * Number(/epoch 3\/3 █+ \D*(\d+)/.exec(stdout)[1]);
  expect(counts[0]).toBe(counts[1]);
  expect(counts[1]).toBeGreaterThanOrEqual(2 * steps);
  expect(counts[2]).toBeGreaterThanOrEqual(steps);
  expect(accuracy).toBeGreaterThanOrEqual(92);
});
