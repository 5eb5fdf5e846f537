// The engine picks between ways of moving a message by timing and load. All give the same result.
import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const module = new URL("./conformance/routes.js", import.meta.url);

test.each([2, 3])("%i ranks, of which one has another call pending", async (size) => {
  expect((await runRanks(module, { name: "mixed", size })).flat()).toEqual([]);
});

test.each([
  ["small messages, far past the ring's end and the credit", 40_000, [1, 2, 3, 250, 1001]],
  ["large messages, both pulled and streamed", 16, [70_001, 2_100_003]],
])("one way: %s", async (_, messages, lengths) => {
  const counts = await runRanks(module, { name: "oneWay", size: 2, args: { messages, lengths } });
  expect(counts[1]).toBe(messages);
});

// Without a wake-up it waits for the engine's next tick, which is 100 ms after the last.
test("a rank's send to itself wakes its own receive", async () => {
  const [median] = await runRanks(module, { name: "toItself", size: 1 });
  expect(median).toBeLessThan(70);
});
