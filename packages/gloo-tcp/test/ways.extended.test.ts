import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const module = new URL("./conformance/ways.js", import.meta.url);

test("timers and heartbeats go on while a transposed 1 GiB view is sent", async () => {
  const [sender, receiver] = await runRanks(module, { name: "hugeTransposed", size: 2 });
  expect(sender.turns).toBeGreaterThan(10);
  expect(receiver.last).toBe(1);
});
