import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const module = new URL("./conformance/memory.js", import.meta.url);

test.each([
  ["shm", 5_000_000, 2],
  ["tcp", 500_000, 4],
])(
  "over %s, memory is flat across %i small calls",
  async (transport, calls, mostMiB) => {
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
    expect(Math.max(...growths)).toBeLessThan(mostMiB * 2 ** 20);
  },
  300_000,
);
