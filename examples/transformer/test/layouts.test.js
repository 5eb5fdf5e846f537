// A few layouts that between them use every feature. `layouts.extended.test.js` has the whole matrix.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectSameLosses, expectSameRun, runAll } from "./runs.js";

const GPT = "--model gpt --steps 3 --dropout 0.2";
const BERT = "--model bert --steps 3";
const ENCDEC = "--model encdec --steps 3 --dropout 0.2";
const LAYOUTS = [
  [GPT, "--tp 2 --pp 2 --sequence-parallel --checkpoint-activations"],
  [BERT, "--pp 3 --microbatches 3 --schedule gpipe"],
  [ENCDEC, "--tp 2 --pp 2 --scatter-gather --schedule interleaved --checkpoint-activations"],
  [ENCDEC, "--dp 3 --microbatches 2"],
];
const NO_DROPOUT = "--model gpt --steps 1";
const SAVING = `${ENCDEC} --steps 1 --tp 2 --pp 2 --save-every 1`;
const RESUMING = `${ENCDEC} --pp 3 --save-every 1`;

const folder = mkdtempSync(join(tmpdir(), "rankwise-transformer-"));
afterAll(() => rmSync(folder, { recursive: true }));

let results;
beforeAll(async () => {
  const layouts = LAYOUTS.map((flags) => flags.join(" "));
  results = await runAll([GPT, BERT, ENCDEC, NO_DROPOUT, ...layouts, SAVING, RESUMING], (flags) =>
    flags.includes("--save-every") ? ["--checkpoint-dir", folder] : [],
  );
});
const lossesOf = (flags) => results.get(flags)[0].losses;

test.each(LAYOUTS)("%s %s is as in one process", (model, layout) => {
  expectSameRun(results.get(`${model} ${layout}`), results.get(model));
});

test("dropout changes the loss", () => {
  expect(lossesOf(GPT)[0]).not.toBe(lossesOf(NO_DROPOUT)[0]);
});

test("a run resumes at another layout", () => {
  expectSameLosses([...lossesOf(SAVING), ...lossesOf(RESUMING)], lossesOf(ENCDEC));
});
