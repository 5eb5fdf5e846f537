// Tests of scan's bits and messages, in sub-groups of one set of ranks.
import { runRanks } from "@rankwise/core/testing";
import { beforeAll, describe, expect, test } from "vitest";

const TEAM_SIZE = 8;

function levelsOf(size) {
  return size <= TEAM_SIZE ? 1 : 1 + levelsOf(Math.floor(size / TEAM_SIZE));
}

/** The first of `settings` is on one host. */
export function testScans(args, options) {
  let results;
  beforeAll(async () => {
    const size = Math.max(...args.sizes);
    const module = new URL("scan.js", import.meta.url);
    results = await runRanks(module, { name: "scans", size, args, ...options });
  });

  describe.each(args.sizes)("%i ranks", (size) => {
    const byRank = (field, setting = 0) =>
      results.slice(0, size).map((bySetting) => bySetting[setting][size][field]);
    const bits = (name) => byRank("bits").map((digests) => digests[name]);

    test.each([...args.settings.entries()])("right values, with the same bits (%i: %j)", (i) => {
      expect(byRank("faults", i).flat()).toEqual([]);
      for (const name of ["inclusive", "exclusive"])
        expect(byRank("bits", i).map((digests) => digests[name])).toEqual(bits(name));
    });

    test("an exclusive scan has the bits of the previous rank's inclusive one", () => {
      expect(bits("exclusive").slice(1)).toEqual(bits("inclusive").slice(0, -1));
    });

    test("a rank sends at most a team's worth of messages for each level", () => {
      const most = Math.max(...byRank("messages"));
      expect(most).toBeGreaterThan(0);
      expect(most).toBeLessThanOrEqual((TEAM_SIZE - 1) * levelsOf(size));
    });

    if (size > TEAM_SIZE) return;
    test("it has the bits of a left-to-right sum, and on the last rank allReduce's", () => {
      expect(bits("inclusive")).toEqual(bits("fold"));
      expect(bits("inclusive").at(-1)).toBe(bits("allReduce").at(-1));
    });
  });
}
