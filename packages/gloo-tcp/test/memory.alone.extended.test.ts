import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const module = new URL("./conformance/memory.js", import.meta.url);

test.each([
  ["shm", 10_000_000],
  ["tcp", 500_000],
])(
  "over %s, memory is flat across %i small calls",
  async (transport, calls) => {
    const growths = await runRanks(module, {
      name: "smallCalls",
      size: 2,
      args: { transport, calls },
      // On other threads, V8 would still be unmapping its freed pages when `gc` returns.
      execArgv: [
        "--expose-gc",
        "--single-threaded-gc",
        "--min-semi-space-size=1",
        "--max-semi-space-size=1",
      ],
      timeoutMs: 300_000,
    });
    expect(Math.max(...growths)).toBeLessThan(4 * 2 ** 20);
  },
  300_000,
);
