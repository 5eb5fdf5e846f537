// The training benchmark runs every setup, and checks times and losses rightly.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { assertSameTraining, targetRows } from "../training/report.js";
import { WORKLOADS } from "../training/workloads.js";

const PROGRAM = fileURLToPath(new URL("../training.js", import.meta.url));
const TINY = ["--batch=5", "--warm-up=0", "--steps=2", "--runs=1"];

const bench = (...flags) => promisify(execFile)(process.execPath, [PROGRAM, ...TINY, ...flags]);

test.concurrent.for([
  { model: "cnn", backend: "node", parameters: 34_826, measurements: 5, targets: 2 },
  { model: "cnn", backend: "torch", parameters: 34_826, measurements: 2, targets: 0 },
  { model: "digits", backend: "wasm", parameters: 203_530, measurements: 5, targets: 1 },
])("$model on $backend", async ({ model, backend, parameters, measurements, targets }) => {
  const { stdout } = await bench(`--model=${model}`, `--backend=${backend}`);
  expect(stdout).toContain(`${parameters} parameters, batch 5, median of 2 steps`);
  expect(stdout.match(/\| [\d.]+ to [\d.]+ +\| [\d.]+×/g)).toHaveLength(measurements);
  expect(stdout.match(/\d[%×] +\| (met|MISSED)/g) ?? []).toHaveLength(targets);
});

test("an unknown model is refused", () =>
  expect(bench("--model=rnn")).rejects.toThrow('--model takes mlp, cnn, digits, but not "rnn"'));

const measurement = (ranks, mode, more) => ({ backend: "wasm", ranks, mode, ...more });

test.each([
  { wrapped: [104, 208, 900], onTwo: [55, 110, 900], expected: ["4.0% met", "1.82× met"] },
  { wrapped: [106, 212, 200], onTwo: [56, 112, 100], expected: ["6.0% MISSED", "1.79× MISSED"] },
])("the targets' results $expected", ({ wrapped, onTwo, expected }) => {
  const rows = targetRows(WORKLOADS.mlp, [
    measurement(1, "plain", { times: [100, 200, 300] }),
    measurement(1, "wrapped", { times: wrapped }),
    measurement(2, "wrapped", { times: onTwo }),
  ]);
  expect(rows.map((row) => `${row.Measured} ${row.Status}`)).toEqual(expected);
});

test.each([
  [{ loss: 2.01 }, /loss: 2.01 for "wasm, 2 ranks, shardState"/],
  [{ loss: null }, /loss: null/],
  [{ parameters: 8 }, /parameters: 8/],
])("a measurement with %o trained differently", (difference, message) => {
  const result = { loss: 2, parameters: 7 };
  const odd = measurement(2, "sharded", { ...result, ...difference });
  expect(() => assertSameTraining([measurement(1, "plain", result), odd])).toThrow(message);
});
