// The engine picks between ways of moving a message by timing and load. All give the same result.
import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { testRoutes } from "./conformance/sized-tests.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

const module = new URL("./conformance/routes.js", import.meta.url);

testRoutes(SMALL_SIZES);

test.each([2, 3])("%i ranks, of which one has another call pending", async (size) => {
  for (const result of await runRanks(module, { name: "mixed", size })) {
    expect(result).toMatchObject({ faults: [], offersSent: 0 });
    expect(result.messagesSent).toBeGreaterThan(0);
  }
});

// Without a wake-up it waits for the engine's next tick, which is 100 ms after the last.
test("a rank's send to itself wakes its own receive", async () => {
  const [median] = await runRanks(module, { name: "toItself", size: 1 });
  expect(median).toBeLessThan(70);
});
