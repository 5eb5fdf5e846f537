// Uses each addon in one process, whose two ranks reduce enough elements to fill vector registers.
import { initProcessGroup } from "@rankwise/core";
import { DTYPE_BYTES } from "@rankwise/core/backend";
import { runExchange } from "@rankwise/core/testing";
import { glooTcp, glooTcpInfo } from "@rankwise/gloo-tcp";
import { ncclInfo } from "@rankwise/nccl";

async function reduceEveryType(rank) {
  const initMethod = `file://${process.cwd()}/store`;
  const world = await initProcessGroup({ backend: glooTcp(), initMethod, rank, worldSize: 2 });
  const faults = [];
  for (const dtype of Object.keys(DTYPE_BYTES)) {
    for (const op of ["sum", "product", "max"]) {
      faults.push(...(await runExchange(world, { method: "allReduce", count: 20_011, dtype, op })));
    }
  }
  await world.close();
  return faults;
}

const faults = (await Promise.all([0, 1].map(reduceEveryType))).flat();
const { kernel } = glooTcpInfo();
console.log(JSON.stringify({ arch: process.arch, kernel, nccl: ncclInfo().reason ?? "", faults }));
