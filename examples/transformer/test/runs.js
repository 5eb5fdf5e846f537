// Runs the example, in shared processes or through the command line, and compares runs.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { runRanks } from "@rankwise/core/testing";
import { expect } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const LAUNCHER = path("../../node_modules/@rankwise/launcher/bin/rankwise.js");

export const TINY = [
  ..."--hidden 8 --heads 2 --sequence 8 --batch 8 --learning-rate 0.01".split(" "),
  "--data",
  path("../../../LICENSE"),
];

export const ranksOf = (flags) =>
  [...flags.matchAll(/--[tpd]p (\d+)/g)].reduce((product, [, size]) => product * size, 1);

/** Runs a tiny model with each string of flags, in order. Maps each to the results of its ranks. */
export async function runAll(flagsList, extra = () => []) {
  const runs = flagsList.map((flags) => ({
    ranks: ranksOf(flags),
    args: [...TINY, ...flags.split(" "), ...extra(flags)],
  }));
  const size = Math.max(...runs.map(({ ranks }) => ranks));
  const options = { size, args: runs, timeoutMs: 600_000 };
  const byRank = await runRanks(new URL("ranks.js", import.meta.url), options);
  return new Map(flagsList.map((flags, run) => [flags, byRank.flatMap((own) => own[run] ?? [])]));
}

export function expectSameLosses(losses, reference) {
  expect(losses).toHaveLength(reference.length);
  const gaps = losses.map((loss, step) => Math.abs(loss - reference[step]));
  expect(Math.max(...gaps)).toBeLessThan(1e-4);
}

/** Every rank has the one-process run's losses and sample, and holds no more tensors at the end. */
export function expectSameRun(results, [reference]) {
  expect(results.length).toBeGreaterThan(0);
  for (const { losses, sample, leaked } of results) {
    expectSameLosses(losses, reference.losses);
    expect({ sample, leaked }).toEqual({ sample: reference.sample, leaked: 0 });
  }
}

export function launch(ranks, args, script = "../train.js") {
  const command = [LAUNCHER, "run", "--nproc-per-node", `${ranks}`, path(script), ...args];
  return new Promise((resolve) => {
    execFile(process.execPath, command, { timeout: 110_000 }, (error, stdout, stderr) =>
      resolve({ failed: error !== null, stdout, stderr }),
    );
  });
}

/** The losses of a `--json` run, whose stdout must hold nothing else. */
export async function launchForLosses(ranks, args) {
  const { failed, stdout, stderr } = await launch(ranks, [...args, "--json"]);
  expect(failed, stderr).toBe(false);
  const lines = stdout.trimEnd().split("\n");
  return lines.map((line, index) => {
    const entry = JSON.parse(line);
    expect(entry).toEqual({ step: index + 1, loss: expect.any(Number) });
    return entry.loss;
  });
}
