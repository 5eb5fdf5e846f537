// Rank functions that run the conformance suite, or a list of calls, over each transport in turn.
import { initProcessGroup } from "@rankwise/core";
import { runConformance, runExchange } from "@rankwise/core/testing";
import { backendOn } from "./backend.js";

export const range = (length) => Array.from({ length }, (_, index) => index);

/** Gives `{ shm, tcp }`: what `run` gave on a world with shared memory, and on one without. */
export async function onEachTransport(run, transports = ["shm", "tcp"]) {
  const results = {};
  for (const transport of transports) {
    const world = await initProcessGroup({ backend: backendOn(transport), timeoutMs: 60_000 });
    results[transport] = await run(world);
    await world.close();
  }
  return results;
}

/** Gives what `run` gave on a world of one transport. */
export const on = async (transport, run) => (await onEachTransport(run, [transport]))[transport];

const COUNTERS = ["messagesSent", "offersSent", "offersPulled", "offersStreamed"];

/** Gives a function that tells how much each of the engine's counters has grown since now. */
export function countFromNow(group) {
  const before = group.details["gloo-tcp"];
  return () => {
    const now = group.details["gloo-tcp"];
    return Object.fromEntries(COUNTERS.map((name) => [name, now[name] - before[name]]));
  };
}

export const conformance = ({ args: { transports, names } }) =>
  onEachTransport(async (world) => {
    const results = await runConformance(world, { only: (name) => names?.includes(name) ?? true });
    return {
      transport: world.details["gloo-tcp"].transport,
      cases: results.length,
      failed: results.filter(({ faults, lacks }) => faults.length > 0 || lacks),
    };
  }, transports);

export const exchanges = ({ args: { transports, calls } }) =>
  onEachTransport(async (world) => {
    const faults = [];
    for (const { sync, ...exchange } of calls) {
      faults.push(...(await runExchange(world, exchange, { sync })));
    }
    return faults;
  }, transports);
