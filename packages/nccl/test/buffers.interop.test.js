// The addon reaches into V8 to hold memory, so each version of Node has to be tried.
import { beforeAll, describe } from "vitest";
import { outsideProgram } from "../../../tools/outside/index.js";
import { testBuffers } from "./buffers.js";
import { scenarios } from "./run.js";

describe.each(["node22", "node24", "node-newest"])("on %s", (node) => {
  // The harness forks its ranks, and `fork` runs whichever program this names.
  beforeAll(() => {
    const { execPath } = process;
    process.execPath = outsideProgram("node", node);
    return () => (process.execPath = execPath);
  });

  testBuffers(scenarios("buffers", { size: 2 }));
});
