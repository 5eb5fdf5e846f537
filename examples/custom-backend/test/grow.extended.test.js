// A backend needs nothing beyond `connect` to grow.
import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { WITH_TYPESCRIPT } from "../../test/node.js";

test("a group takes a newcomer", async () => {
  const module = new URL("growth.js", import.meta.url);
  const results = await runRanks(module, { size: 3, execArgv: WITH_TYPESCRIPT });
  expect(results).toEqual(results.map(() => [0, 1, 2]));
});
