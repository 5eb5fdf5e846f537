// Rank programs for the targets that are about behaviour rather than speed.
import { setTimeout } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { MiB } from "../cases.js";
import { median } from "../statistics.js";
import { compareWithFork } from "./messages.js";

/** @import { ProcessGroup } from "@rankwise/core" */
/**
 * @typedef {object} ProbeResults
 * @property {number | null} busy The milliseconds until the result was in place while JavaScript
 *   only watched, or null if it never was.
 * @property {number} idle The share of a core that rank 0 uses while it waits for the others.
 * @property {{ extraMiB: number, overLinear: number }} huge The growth of peak memory, and the time
 *   of 1 GiB over what 100 MiB would predict.
 * @property {import("./messages.js").Rates & { ratio: number }} messages Medians of the rounds.
 */
/** @typedef {keyof ProbeResults} ProbeName */
/** @typedef {"allReduce" | "allReduceSync" | "messages" | number} ProbeArgument The call in which the idle rank waits, or how many objects to send. */

const WAIT_MS = 10_000;

/**
 * @type {{
 *   [Name in ProbeName]: (world: ProcessGroup, argument?: ProbeArgument) => Promise<ProbeResults[Name]>
 * }}
 */
const PROBES = {
  async busy(world) {
    const x = new Int32Array((16 * MiB) / 4).fill(1);
    await world.barrier();
    const start = performance.now();
    const call = world.allReduce(x);
    let ready = 0;
    while (ready < x.length && performance.now() - start < WAIT_MS) {
      while (ready < x.length && Atomics.load(x, ready) === world.size) ready++;
    }
    const ms = performance.now() - start;
    await call;
    return ready === x.length ? ms : null;
  },

  async idle(world, method) {
    await world.barrier();
    const [start, before] = [performance.now(), process.cpuUsage()];
    if (world.rank > 0) await setTimeout(WAIT_MS);
    if (method === "allReduceSync") world.allReduceSync(new Float32Array(2));
    else if (method === "allReduce") await world.allReduce(new Float32Array(2));
    else await (world.rank === 0 ? world.messages().next() : world.sendObject(null, 0));
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / (performance.now() - start);
  },

  async messages(world, count) {
    const rounds = await compareWithFork(world, Number(count), 9);
    return {
      listener: median(rounds.map(({ listener }) => listener)),
      fork: median(rounds.map(({ fork }) => fork)),
      ratio: median(rounds.map(({ listener, fork }) => listener / fork)),
    };
  },

  async huge(world) {
    const whole = new Float32Array((1024 * MiB) / 4).fill(1);
    const tenth = whole.subarray(0, (100 * MiB) / 4);
    const before = process.memoryUsage.rss();
    /** @type {(x: Float32Array) => Promise<number>} */
    const msPerElement = async (x) => {
      await world.barrier();
      const start = performance.now();
      await world.allReduce(x);
      return (performance.now() - start) / x.length;
    };
    const ratios = [];
    while (ratios.length < 5)
      ratios.push((await msPerElement(whole)) / (await msPerElement(tenth)));
    const extraMiB = (process.resourceUsage().maxRSS * 1024 - before) / MiB;
    if (whole[0] !== world.size ** 10 || whole.at(-1) !== world.size ** 5) {
      throw new Error("the 1 GiB allReduce gave a wrong result");
    }
    return { extraMiB, overLinear: median(ratios) };
  },
};

/**
 * @param {number} _rank
 * @param {ProbeName} name
 * @param {ProbeArgument} [argument]
 * @returns {Promise<ProbeResults[ProbeName]>}
 */
export default async function probe(_rank, name, argument) {
  const world = await initProcessGroup({ backend: glooTcp() });
  const result = await PROBES[name](world, argument);
  await world.close();
  return result;
}
