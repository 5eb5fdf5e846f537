// vitest runs this before a test file asks for one of `npm test`'s slots. Files that mostly wait for
// timeouts take none, so that they leave no core idle.
import { expect } from "vitest";

const MOSTLY_WAITS = /\/nccl\/test\/(faults|signals|stalls|warnings)\.test\.js$/;

if (MOSTLY_WAITS.test(expect.getState().testPath ?? "")) delete process.env.TEST_SLOTS_SOCKET;
