// Rank programs for the targets that are about behaviour rather than speed.
import { setTimeout } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { MiB } from "../cases.js";
import { median } from "../statistics.js";

const WAIT_MS = 10_000;

const PROBES = {
  /** The milliseconds until the result was in place while JavaScript only watched, or null. */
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

  /** The share of a core that rank 0 uses while it waits for the others. */
  async idle(world, method) {
    await world.barrier();
    const [start, before] = [performance.now(), process.cpuUsage()];
    if (world.rank > 0) await setTimeout(WAIT_MS);
    await world[method](new Float32Array(2));
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / (performance.now() - start);
  },

  /** The growth of peak memory, and the time of 1 GiB over what 100 MiB would predict. */
  async huge(world) {
    const whole = new Float32Array((1024 * MiB) / 4).fill(1);
    const tenth = whole.subarray(0, (100 * MiB) / 4);
    const before = process.memoryUsage.rss();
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

export default async function probe(_rank, name, ...args) {
  const world = await initProcessGroup({ backend: glooTcp() });
  const result = await PROBES[name](world, ...args);
  await world.close();
  return result;
}
