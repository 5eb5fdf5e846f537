// vitest runs this before a test file asks for one of `npm test`'s slots. The tests of faults mostly
// wait for timeouts, so they take none, and leave no core idle.
import { basename } from "node:path";
import { expect } from "vitest";

const MOSTLY_WAITS = /^(fault|failure|signals|stalls|warnings)/;

if (MOSTLY_WAITS.test(basename(expect.getState().testPath ?? ""))) {
  delete process.env.TEST_SLOTS_SOCKET;
}
