// The k-means example finds digits, and exactly the same ones on 1, 2 and 3 ranks.
import { expect, test } from "vitest";
import { resultIn, run } from "./run.js";

const FLAGS = ["--rounds=3"];

test("the result is the same for 1, 2 and 3 ranks", async () => {
  const [one, two, three] = [await run(1, FLAGS), await run(2, FLAGS), await run(3, FLAGS)];
  expect(resultIn(two)).toBe(resultIn(one));
  expect(resultIn(three)).toBe(resultIn(one));

  expect(three.stdout).toContain("10000 digits, by rank 3334 + 3333 + 3333");
  const distances = Array.from(one.stdout.matchAll(/distance ([\d.]+)/g), ([, text]) =>
    Number(text),
  );
  expect(distances).toHaveLength(3);
  expect(distances).toEqual(distances.toSorted((a, b) => b - a));
  expect(Number(/purity +([\d.]+)%/.exec(one.stdout)[1])).toBeGreaterThan(60);
  expect(two.stdout).toMatch(
    /transport +\w.*kernel +\w.*8 bytes in [\d.]+ µs, 16 MiB at [\d.]+ GB\/s/s,
  );
});
