// With the engine's real sizes, all that the quick tests check with small ones.
import { describe, test } from "vitest";
import { checkBoundaries } from "./conformance/checks.js";
import { testFloods, testPitfalls, testRoutes, testWays } from "./conformance/sized-tests.js";
import { REAL_SIZES } from "./conformance/sizes.js";

describe("pitfalls", () => testPitfalls(REAL_SIZES));
describe("ways", () => testWays(REAL_SIZES));
describe("routes", () => testRoutes(REAL_SIZES));
describe("floods", () => testFloods(REAL_SIZES, 32 * 2 ** 20));

test.each([
  [{ size: 2 }, 150],
  [{ size: 3 }, 150],
  [{ size: 4 }, 60],
  [{ hosts: "aabb", transports: ["shm"] }, 60],
])("boundaries of %j", (world, samples) => checkBoundaries(world, samples, REAL_SIZES));
