// A message whose length does not fit 31 bits. It takes 4 GiB of memory.
import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";

test("a message of 2^31 + 8 bytes arrives intact", async () => {
  const module = new URL("./conformance/pitfalls.js", import.meta.url);
  await expect(runRanks(module, { size: 2, name: "hugeMessage" })).resolves.toHaveLength(2);
});
