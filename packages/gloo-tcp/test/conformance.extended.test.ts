// Conformance and boundaries in larger groups. Above 8 ranks, or on several hosts, they work in levels.
// An async call and its Sync twin share their algorithm, and the quick tests run both.
import { describe, test } from "vitest";
import { ONE_OF_EACH_PAIR, checkBoundaries, checkConformance } from "./conformance/checks.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

describe.each([
  { size: 5 },
  { size: 8 },
  { size: 11, transports: ["shm"] },
  { hosts: "abacab", transports: ["shm"] },
  { hosts: "aabb", transports: ["shm"] },
])("%j", (world) => {
  test("conformance", () => checkConformance(world, ONE_OF_EACH_PAIR));
  test("boundaries", () => checkBoundaries(world, 60, SMALL_SIZES));
});

test("conformance of 4 ranks", () => checkConformance({ size: 4 }, ONE_OF_EACH_PAIR));

test("boundaries of 17 ranks", () =>
  checkBoundaries({ size: 17, transports: ["shm"] }, 60, SMALL_SIZES));
