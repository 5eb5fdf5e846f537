// The checks that the quick and the extended tests both run, on worlds of different shapes.
import { CONFORMANCE_CASES, runRanks } from "@rankwise/core/testing";
import { expect } from "vitest";
import { callsAroundBoundaries } from "./boundaries.js";

const module = new URL("./ranks.js", import.meta.url);

/** `hosts` has a letter per rank that names its pretend host. */
function run(name, { hosts, size = hosts.length, transports = ["shm", "tcp"] }, args, sizes) {
  const env = (rank) => ({ ...sizes?.env, RANKWISE_HOST_ID: hosts?.[rank] });
  return runRanks(module, { name, size, env, args: { transports, ...args } });
}

/** Cases come in pairs, async then Sync. These are one of each pair, of either kind in turn. */
export const ONE_OF_EACH_PAIR = CONFORMANCE_CASES.filter(
  (_, index) => index % 2 === (index >> 1) % 2,
);

export async function checkConformance(world, names = CONFORMANCE_CASES) {
  const results = await run("conformance", world, { names });
  for (const byTransport of results) {
    if (world.size > 1 && !world.transports) {
      expect(byTransport.shm.transport).toMatch(/shared memory/i);
      expect(byTransport.tcp.transport).toMatch(/^tcp$/i);
    }
    for (const result of Object.values(byTransport)) {
      expect(result).toMatchObject({ cases: names.length, failed: [] });
    }
  }
  return results;
}

export async function checkBoundaries(world, samples, sizes) {
  const calls = callsAroundBoundaries(world.size ?? world.hosts.length, samples, sizes);
  const results = await run("exchanges", world, { calls }, sizes);
  expect(results.flatMap((byTransport) => Object.values(byTransport).flat())).toEqual([]);
}
