// The k-means example finds digits, and exactly the same ones on 1, 2 and 3 ranks.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const launcher = path("../../node_modules/@rankwise/launcher/bin/rankwise.js");

async function run(ranks) {
  const args = [launcher, "run", `--nproc-per-node=${ranks}`, path("../main.ts"), "--rounds=3"];
  return (await promisify(execFile)(process.execPath, args, { timeout: 100_000 })).stdout;
}

/** The rounds, the picture and the centroids' digest. */
const resultIn = (output) => /round +1:.*centroids +\w{16}/s.exec(output)[0];

test("the result is the same for 1, 2 and 3 ranks", async () => {
  const [one, two, three] = [await run(1), await run(2), await run(3)];
  expect(resultIn(two)).toBe(resultIn(one));
  expect(resultIn(three)).toBe(resultIn(one));

  expect(three).toContain("10000 digits, by rank 3334 + 3333 + 3333");
  const distances = Array.from(one.matchAll(/distance ([\d.]+)/g), ([, text]) => Number(text));
  expect(distances).toHaveLength(3);
  expect(distances).toEqual(distances.toSorted((a, b) => b - a));
  expect(Number(/purity +([\d.]+)%/.exec(one)[1])).toBeGreaterThan(60);
  expect(two).toMatch(/transport +\w.*kernel +\w.*8 bytes in [\d.]+ µs, 16 MiB at [\d.]+ GB\/s/s);
});
