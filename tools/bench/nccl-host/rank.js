// Rankwise's ranks in the benchmark of NCCL's host code.
import { execFileSync } from "node:child_process";
import { initProcessGroup } from "@rankwise/core";
import { CudaTensor, nccl } from "@rankwise/nccl";
import { measureExchanges } from "rankwise-test-utils/nccl-host/exchanges";

/** @import { Micros } from "./jobs.js" */

/** @type {(context: { rank: number, args: { checkCalls: boolean, calls: number, cores: string[] } }) => Promise<Micros>} */
export async function timeCalls({ rank, args: { checkCalls, calls, cores } }) {
  execFileSync("taskset", [
    "--all-tasks",
    "--cpu-list",
    "--pid",
    `${cores[rank]}`,
    `${process.pid}`,
  ]);
  const world = await initProcessGroup({ backend: nccl({ checkCalls }) });
  const value = CudaTensor.zeros("float32", 1);
  const run = () => {
    for (let call = 0; call < calls; call++) world.allReduceSync(value);
  };
  run();
  world.barrierSync();
  const [usage, start] = [process.cpuUsage(), performance.now()];
  run();
  const [{ user, system }, ms] = [process.cpuUsage(usage), performance.now() - start];
  await world.close();
  return { cpu: (user + system) / calls, wall: (1000 * ms) / calls };
}

/** @type {() => ReturnType<typeof measureExchanges>} */
export async function exchanges() {
  const world = await initProcessGroup({ backend: nccl() });
  const costs = await measureExchanges(world, (floats) => CudaTensor.zeros("float32", floats));
  await world.close();
  return costs;
}
