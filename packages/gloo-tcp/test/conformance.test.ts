// The conformance suite in real processes, over shared memory and over TCP alone.
import { expect, test } from "vitest";
import { checkConformance } from "./conformance/checks.js";

test.each([1, 2, 3, 4])("%i ranks", async (size) => {
  const results = await checkConformance({ size });
  for (const { shm, tcp } of size > 1 ? results : []) {
    expect(shm.transport).toMatch(/shared memory/i);
    expect(tcp.transport).toMatch(/^tcp$/i);
  }
});
