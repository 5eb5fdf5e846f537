// Runs the example, in shared processes or through the command line, and compares runs.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { startRanks } from "@rankwise/core/testing";
import { afterAll, beforeAll, expect } from "vitest";
import { LAUNCHER, WITH_TYPESCRIPT } from "../../test/node.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export const TINY = [
  ..."--hidden 8 --heads 2 --sequence 8 --batch 8 --learning-rate 0.01".split(" "),
  "--data",
  path("../../../LICENSE"),
];

const sizeOf = (flags) =>
  [...flags.matchAll(/--[tpd]p (\d+)/g)].reduce((product, [, size]) => product * size, 1);

/**
 * Keeps `size` ranks for a test file. The result runs a tiny model with the given flags on as many of
 * them as those need, once, and gives the result of each.
 */
export function useRanks(size) {
  let job;
  beforeAll(async () => {
    job = await startRanks(new URL("ranks.js", import.meta.url), {
      size,
      execArgv: WITH_TYPESCRIPT,
      timeoutMs: 900_000,
    });
  });
  afterAll(() => job.stop());

  const turns = Array(size).fill(0);
  const results = new Map();
  function start(flags, moreArgs) {
    const request = { size: sizeOf(flags), args: [...TINY, ...flags.split(" "), ...moreArgs] };
    const answers = job.ranks.slice(0, request.size).map((rank, index) => {
      const topic = `run ${turns[index]++}`;
      rank.tell(topic, request);
      return rank.heard(topic);
    });
    return Promise.all(answers);
  }
  return (flags, ...moreArgs) => {
    if (!results.has(flags)) results.set(flags, start(flags, moreArgs));
    return results.get(flags);
  };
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

export function launch(ranks, args) {
  const command = [LAUNCHER, "run", "--nproc-per-node", `${ranks}`, path("../train.ts"), ...args];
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
