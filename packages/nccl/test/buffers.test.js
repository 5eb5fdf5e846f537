// A call holds the memory of its host arrays, and leaves no mark on their buffers.
import { expect, test } from "vitest";
import { testBuffers } from "rankwise-test-utils/buffers/suite";
import { run, scenarios } from "./run.js";

testBuffers(scenarios("buffers", { size: 2 }));

test("a worker thread can be terminated with calls pending", async () => {
  const options = { size: 2, name: "terminatedInCalls", args: "pending-worker.js" };
  expect(await run("lifecycle", options)).toMatchObject([0, { code: "ERR_DIST_PEER_LOST" }]);
});
