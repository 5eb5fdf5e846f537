// What a rank holds on behalf of others is bounded.
import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { testFloods } from "./conformance/sized-tests.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

const module = new URL("./conformance/memory.js", import.meta.url);
const MiB = 2 ** 20;

testFloods(SMALL_SIZES, 6 * MiB);

test("3,000 aborted sub-groups leave next to nothing on a rank that is in none", async () => {
  const [, , growth] = await runRanks(module, { name: "abortedGroups", size: 3, args: 3000 });
  expect(growth).toBeLessThan(4 * MiB);
});
