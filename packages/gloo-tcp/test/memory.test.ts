import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const module = new URL("./conformance/memory.js", import.meta.url);
const MiB = 2 ** 20;

test.each([
  ["shm", 64 * 1024],
  ["tcp", 64 * 1024],
  ["shm", MiB],
])("over %s, a flood of %i-byte sends is held back at 8 MiB", async (transport, bytes) => {
  const args = { transport, bytes, messages: (256 * MiB) / bytes };
  const [sender, receiver] = await runRanks(module, { name: "flood", size: 2, args });
  expect(sender.doneEarly * bytes).toBeLessThanOrEqual(8 * MiB);
  expect(receiver.growth).toBeLessThan(32 * MiB);
  expect(receiver.inOrder).toBe(args.messages);
});
