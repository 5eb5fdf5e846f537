// A program that runs the conformance suite, for a Node other than the one that runs the tests.
import assert from "node:assert/strict";
import { CONFORMANCE_CASES } from "@rankwise/core/testing";
import { conformance } from "../conformance/ranks.js";

for (const { cases, failed } of Object.values(await conformance({ args: {} }))) {
  assert.deepEqual({ cases, failed }, { cases: CONFORMANCE_CASES.length, failed: [] });
}
console.log(`passed on ${navigator.userAgent}`);
