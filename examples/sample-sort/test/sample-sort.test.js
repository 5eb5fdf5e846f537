// The sample sort against a sort in one process.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { runRanks } from "@rankwise/core/testing";
import { seeded } from "rankwise-test-utils/random";
import { beforeAll, expect, test } from "vitest";
import { LAUNCHER, WITH_TYPESCRIPT } from "../../test/node.js";

const random = seeded(1);
const KEYS = {
  random: () => random.below(2 ** 32),
  "three distinct": () => random.pick([0, 7, 2 ** 32 - 1]),
  equal: () => 7,
  descending: (rank, index) => 1e6 - 1e4 * rank - index,
};
const LENGTHS = [[0], [900], [0, 0, 0], [0, 1, 0], [900, 900], [0, 2000, 30], [700, 701, 0, 702]];

const sorts = Object.entries(KEYS).flatMap(([kind, key]) =>
  LENGTHS.map((lengths) => ({
    name: `${kind} keys, by rank ${lengths.join(" + ")}`,
    inputs: lengths.map((length, rank) => Uint32Array.from({ length }, (_, i) => key(rank, i))),
  })),
);

let slicesByRank;
beforeAll(async () => {
  const options = { size: 4, execArgv: WITH_TYPESCRIPT, args: sorts.map(({ inputs }) => inputs) };
  slicesByRank = await runRanks(new URL("ranks.js", import.meta.url), options);
});

test.each(sorts)("$name", (sort) => {
  const expected = sort.inputs.flatMap((input) => [...input]).toSorted((a, b) => a - b);
  const sorted = [];
  for (const rank of sort.inputs.keys()) {
    const { keys, offset } = slicesByRank[rank][sorts.indexOf(sort)];
    expect(offset).toBe(sorted.length);
    expect(keys.length).toBeLessThanOrEqual(
      Math.ceil((1.25 * expected.length) / sort.inputs.length),
    );
    sorted.push(...keys);
  }
  expect(sorted).toEqual(expected);
});

test("the program prints each rank's slice", async () => {
  const main = fileURLToPath(new URL("../main.ts", import.meta.url));
  const command = [LAUNCHER, "run", "--nproc-per-node", "2", main];
  const { stdout } = await promisify(execFile)(process.execPath, command, { timeout: 100_000 });
  expect(stdout).toMatch(/\[rank 0\] places 0 to \d+: keys \d+ to \d+\n/);
  expect(stdout).toMatch(/\[rank 1\] places \d+ to 499999: keys \d+ to \d+\n/);
});
