// Large messages, on the doubles.
import { expect, test } from "vitest";
import { scenarios } from "./run.js";

const resultsOf = scenarios("large", { size: 2 });

test("a message of 2^31 + 8 bytes arrives from end to end", async () => {
  expect((await resultsOf("beyondInt32"))[1]).toEqual([1, 9, 2, 9]);
});

test("ranks that send each other 64 MiB in one batch both finish", async () => {
  expect(await resultsOf("swap")).toEqual([[1], [0]]);
});
