// A peer announces a message that is larger than its receiver's limit.
import { runRanks } from "@rankwise/core/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { RECEIVERS } from "./faults/limit-ranks.js";

const LIMIT = 10_000;
/** One is sent eagerly, and the other offered. */
const LENGTHS = [LIMIT + 1, 32 * 2 ** 20];

let results;
beforeAll(async () => {
  results = await runRanks(new URL("faults/limit-ranks.js", import.meta.url), {
    name: "exceedLimit",
    size: 2,
    args: { limit: LIMIT, lengths: LENGTHS },
    env: { RANK_0_MEMORY: `${LIMIT}` },
    execArgv: ["--import", new URL("faults/little-memory.js", import.meta.url).href],
  });
});

describe.each(["shm", "tcp"])("over %s", (transport) => {
  test.each(Object.keys(RECEIVERS))("%s fails on both ranks, and names the sender", (name) => {
    const message = new RegExp(`rank 1 .*announced \\d+ bytes .*rank 0 .*a limit of ${LIMIT} `);
    const failure = { code: "ERR_DIST_BACKEND", ranks: [1], cause: expect.stringMatching(message) };
    const failures = results.flatMap((byTransport) => byTransport[transport].failures[name]);
    expect(failures).toMatchObject(Array(2 * LENGTHS.length).fill(failure));
  });

  test("a message at the limit arrives, and a larger one takes no memory", () => {
    const { atLimit, growth } = results[0][transport];
    expect(atLimit).toBe(LIMIT);
    expect(growth).toBeLessThan(LENGTHS[1] / 2);
  });
});
