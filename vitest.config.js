import { defineConfig } from "vitest/config";
import { WORKER_SLOTS } from "./test-utils/worker-slots/index.js";
import { LongestFirst } from "./tools/tasks/sequencer.js";

const project = (name, include, exclude = [], groupOrder = 0) => ({
  test: {
    name,
    include: [`{packages,examples,test-utils,tools}/**/${include}`],
    exclude: ["**/node_modules/**", ...exclude],
    // Tests import the built packages, exactly as the processes that they start do.
    server: { deps: { external: [/\/packages\/[^/]+\/(dist|lib)\//] } },
    setupFiles: ["tools/tasks/waiting.js", "test-utils/worker-slots/setup.js"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    sequence: { setupFiles: "list", groupOrder },
  },
});

export default defineConfig({
  test: {
    // One more than the busy files, since many tests spend their time waiting for a timeout.
    maxWorkers: WORKER_SLOTS + 1,
    sequence: { sequencer: LongestFirst },
    projects: [
      project("unit", "*.test.{js,ts}", ["**/*.{interop,extended}.test.*"]),
      project("interop", "*.interop.test.{js,ts}"),
      project("extended", "*.extended.test.{js,ts}", ["**/*.alone.*"]),
      // Beside a busy process, ranks that take millions of turns would wait a time slice for each.
      project("extended-alone", "*.alone.extended.test.{js,ts}", [], 1),
    ],
  },
});
