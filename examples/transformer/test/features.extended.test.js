// A few layouts that between them use every feature. `layouts.extended.test.js` has the whole matrix.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { expectSameLosses, expectSameRun, useRanks } from "./runs.js";

const GPT = "--model gpt --steps 3 --dropout 0.2";
const BERT = "--model bert --steps 3";
const ENCDEC = "--model encdec --steps 3 --dropout 0.2";

const run = useRanks(4);
const lossesOf = async (...args) => (await run(...args))[0].losses;

test.each([
  [GPT, "--tp 2 --pp 2 --sequence-parallel --checkpoint-activations"],
  [BERT, "--pp 3 --microbatches 3 --schedule gpipe"],
  [ENCDEC, "--tp 2 --pp 2 --scatter-gather --schedule interleaved --checkpoint-activations"],
  [ENCDEC, "--dp 3 --microbatches 2"],
])("%s %s is as in one process", async (model, layout) => {
  expectSameRun(await run(`${model} ${layout}`), await run(model));
});

test("dropout changes the loss", async () => {
  const [without] = await lossesOf("--model gpt --steps 1");
  expect(await lossesOf(GPT)).not.toContain(without);
});

test("a run resumes at another layout, but not as another model", async () => {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-transformer-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const before = await lossesOf(`${ENCDEC} --steps 1 --tp 2 --pp 2`, "--checkpoint-dir", folder);
  const after = await lossesOf(`${ENCDEC} --pp 3`, "--checkpoint-dir", folder);
  expectSameLosses([...before, ...after], await lossesOf(ENCDEC));
  // Last in this file, because the refusal ends the rank.
  await expect(run(`${ENCDEC} --heads 4`, "--checkpoint-dir", folder)).rejects.toThrow(
    "is for --heads 2, not 4",
  );
});
