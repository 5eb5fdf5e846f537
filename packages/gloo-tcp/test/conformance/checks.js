// The checks that the quick and the extended tests both run, on worlds of different shapes.
import { CONFORMANCE_CASES, runRanks } from "@rankwise/core/testing";
import { expect } from "vitest";
import { callsAroundBoundaries } from "./boundaries.js";

const module = new URL("./ranks.js", import.meta.url);

/** `hosts` has a letter per rank that names its pretend host. */
function run(name, { hosts, size = hosts.length, transports = ["shm", "tcp"] }, args) {
  const env = (rank) => ({ RANKWISE_HOST_ID: hosts?.[rank] });
  return runRanks(module, { name, size, env, args: { transports, ...args } });
}

export async function checkConformance(world) {
  const results = await run("conformance", world);
  for (const byTransport of results) {
    for (const result of Object.values(byTransport)) {
      expect(result).toMatchObject({ cases: CONFORMANCE_CASES.length, failed: [] });
    }
  }
  return results;
}

export async function checkBoundaries(world, samples) {
  const calls = callsAroundBoundaries(world.size ?? world.hosts.length, samples);
  const results = await run("exchanges", world, { calls });
  expect(results.flatMap((byTransport) => Object.values(byTransport).flat())).toEqual([]);
}
