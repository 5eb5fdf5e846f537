// Starts the bare program and Rankwise's ranks on NCCL's real host code, and gathers their figures.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { runRanks } from "@rankwise/core/testing";
import { buildProgram } from "rankwise-test-utils/nccl-doubles";
import { defined } from "../../narrow.js";
import { bindableCores } from "../machine.js";
import { median } from "../statistics.js";

/** @import { exchanges } from "./rank.js" */
/** @typedef {{ cpu: number, wall: number }} Micros Per call. `cpu` counts all of a rank's threads. */
/** @typedef {Record<string, string>} Env */
/** @typedef {(env: Env, calls: number) => Promise<Micros[]>} Contender Gives each rank's times. */

const RANK = new URL("rank.js", import.meta.url);
// Left to the system, the pretend GPUs' threads land on either core, which changes a time by half.
const CORES = [0, 1].map((rank) => `${bindableCores().at(rank % bindableCores().length)}`);

/** @type {(waitBy: "synchronize" | "stream" | "event") => Contender} */
export const bare = (waitBy) => async (env, calls) => {
  const program = await buildProgram(new URL("bare.cc", import.meta.url));
  const options = { env: { ...process.env, ...env } };
  const { stdout } = await promisify(execFile)(program, [waitBy, `${calls}`, ...CORES], options);
  // With NCCL_DEBUG set, NCCL writes there too.
  return (stdout.match(/^\{.*\}$/gm) ?? []).map((line) => /** @type {Micros} */ (JSON.parse(line)));
};

/** @type {(checkCalls: boolean) => Contender} */
export const rankwise = (checkCalls) => (env, calls) =>
  runRanks(RANK, { size: 2, name: "timeCalls", args: { checkCalls, calls, cores: CORES }, env });

/** @type {(samples: Micros[]) => Micros} */
const medianOf = (samples) => ({
  cpu: median(samples.map(({ cpu }) => cpu)),
  wall: median(samples.map(({ wall }) => wall)),
});

/**
 * Each contender's median. They take turns, so that a change in the machine's load falls on all.
 * @type {(contenders: Contender[], env: Env, plan: { rounds: number, calls: number }) => Promise<Micros[]>}
 */
export async function race(contenders, env, { rounds, calls }) {
  const runs = contenders.map((contender) => ({
    contender,
    samples: /** @type {Micros[]} */ ([]),
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { contender, samples } of runs) samples.push(medianOf(await contender(env, calls)));
  }
  return runs.map(({ samples }) => medianOf(samples));
}

/**
 * Rank 0's costs.
 * @type {(env: Env, size: number) => ReturnType<typeof exchanges>}
 */
export async function runExchanges(env, size) {
  /** @type {Awaited<ReturnType<typeof exchanges>>[]} */
  const costs = await runRanks(RANK, { size, name: "exchanges", env, timeoutMs: 300_000 });
  return defined(costs[0]);
}
