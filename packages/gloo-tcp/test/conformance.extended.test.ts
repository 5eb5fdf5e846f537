// Conformance and boundaries in larger groups. Above 8 ranks, or on several hosts, they work in levels.
import { describe, test } from "vitest";
import { checkBoundaries, checkConformance } from "./conformance/checks.js";

describe.each([
  { size: 5 },
  { size: 8 },
  { size: 11, transports: ["shm"] },
  { hosts: "abacab", transports: ["shm"] },
  { hosts: "aabb", transports: ["shm"] },
])("%j", (world) => {
  test("conformance", () => checkConformance(world));
  test("boundaries", () => checkBoundaries(world, 60));
});

test.each([{ size: 4 }, { size: 17, transports: ["shm"] }])("boundaries of %j", (world) =>
  checkBoundaries(world, 60),
);
