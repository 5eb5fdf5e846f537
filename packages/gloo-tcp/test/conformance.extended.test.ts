// Conformance and boundaries where the engine works in levels: above 8 ranks, and on several hosts.
import { describe, test } from "vitest";
import { checkBoundaries, checkConformance } from "./conformance/checks.js";

describe.each([
  { size: 11, transports: ["shm"] },
  { size: 17, transports: ["shm"] },
  { hosts: "aaabbc", transports: ["shm"] },
  { hosts: "aabb" },
  { hosts: "ababa", transports: ["shm"] },
])("%j", (world) => {
  test("conformance", () => checkConformance(world));
  test("boundaries", () => checkBoundaries(world, 60));
});

test.each([4, 5, 8])("boundaries with %i ranks", (size) => checkBoundaries({ size }, 100));
