// Inputs that other collectives libraries get wrong, each reduced to a small case.
import { runRanks } from "@rankwise/core/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { PITFALLS } from "./conformance/pitfalls.js";

const module = new URL("./conformance/pitfalls.js", import.meta.url);

describe.each(Object.keys(PITFALLS).map(Number))("%i ranks", (size) => {
  let results;
  beforeAll(async () => {
    results = await runRanks(module, { size, execArgv: ["--expose-gc"] });
  });

  test.each(Object.keys(PITFALLS[size]))("%s", (name) => {
    const outcomes = results.flatMap(({ shm, tcp }) => [shm[name], tcp[name]]);
    expect(outcomes).toEqual(Array(2 * size).fill({ value: outcomes[0].value }));
  });
});
