// What holds for the buffers of host arrays, on whichever Node runs the ranks.
import { beforeAll, describe, expect, test } from "vitest";
import { outsideProgram } from "../outside/index.js";

/** @typedef {(scenario: string) => Promise<unknown[]>} ResultsOf */

/** @type {<T>(value: T) => T[]} */
const onBoth = (value) => [value, value];

/**
 * `resultsOf` gives two ranks' results of a scenario in scenarios.js.
 * @type {(resultsOf: ResultsOf) => void}
 */
export function testBuffers(resultsOf) {
  test.each(["clonedWhilePending", "transferredWhilePending", "movedAfterwards"])(
    "%s: the buffer moves, and has the sum",
    async (name) => {
      expect(await resultsOf(name)).toEqual(onBoth({ left: 0, sum: [2] }));
    },
  );

  test("a call outlives a buffer that was transferred and then collected", async () => {
    expect(await resultsOf("droppedWhilePending")).toEqual(onBoth({ left: 0, sum: [] }));
  });

  test("wasm memory can grow after a call", async () => {
    expect(await resultsOf("grownAfterwards")).toEqual(onBoth([2, 0]));
  });

  test("a SharedArrayBuffer gets the sum", async () => {
    expect(await resultsOf("shared")).toEqual(onBoth([2]));
  });

  test("a settled call holds no memory", async () => {
    for (const arrays of await resultsOf("released")) expect(arrays).toBeLessThan(2);
  });
}

/**
 * The addon reaches into V8 to hold memory, so each version of Node has to be tried.
 * @type {(makeResultsOf: () => ResultsOf) => void}
 */
export function testBuffersOnEachNode(makeResultsOf) {
  describe.each(["node22", "node24", "node-newest"])("on %s", (node) => {
    // The harness forks its ranks, and `fork` runs whichever program this names.
    beforeAll(() => {
      const { execPath } = process;
      process.execPath = outsideProgram("node", node);
      return () => (process.execPath = execPath);
    });

    testBuffers(makeResultsOf());
  });
}
