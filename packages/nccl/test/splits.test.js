// Sub-groups split from their parent's communicator where they can. On the doubles.
import { expect, test } from "vitest";
import { scenarios } from "./run.js";

const resultsOf = scenarios("splits", { size: 4, args: { withGloo: true } });
const ALL = [0, 1, 2, 3];

test.each([
  ["byColorAndKey", (rank) => ({ members: [rank % 2 ? [3, 1] : [2, 0]], splits: 1, inits: 0 })],
  ["leavingOneOut", (rank) => ({ members: [rank ? [1, 2, 3] : null], splits: 1, inits: 0 })],
  [
    "mesh",
    (rank) => ({
      members: [rank % 2 ? [1, 3] : [0, 2], rank < 2 ? [0, 1] : [2, 3]],
      splits: 2,
      inits: 0,
    }),
  ],
  ["fractionalKeys", () => ({ members: [[0, 1, 3, 2]], splits: 1, inits: 1 })],
  [
    "hugeColor",
    (rank) => ({ members: [rank < 2 ? [0, 1] : [2, 3]], splits: 1, inits: Number(rank < 2) }),
  ],
  ["ofAnUnusedGroup", () => ({ members: [ALL], splits: 0, inits: 1 })],
  ["neverUsed", () => ({ members: [], splits: 1, inits: 0 })],
  ["closedBeforeItIsMade", () => 16],
  ["closedWhileItsSplitIsStuck", () => "ERR_DIST_TIMEOUT"],
  ["awaitedLater", () => ({ members: [ALL], splits: 1, inits: 0 })],
])("%s", async (name, expected) => {
  expect(await resultsOf(name)).toEqual(ALL.map(expected));
});
