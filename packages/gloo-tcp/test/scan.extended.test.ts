// scan in teams of teams: two levels from 9 ranks, and three from 72.
import { describe } from "vitest";
import { testScans } from "./conformance/scan-tests.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

describe("with more pieces than a window holds", () => {
  const settings = [{ transport: "shm" }, { transport: "shm", hosts: "aabc" }];
  testScans({ settings, sizes: [3, 9, 17], pieces: 18 }, { env: SMALL_SIZES.env });
});

describe("on threads", () => {
  testScans({ settings: [{ transport: "shm" }], sizes: [65, 73] }, { threads: true });
});
