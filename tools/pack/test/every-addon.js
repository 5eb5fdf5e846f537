// Uses each addon in one process, whose two ranks reduce enough elements to fill vector registers.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { DTYPE_BYTES } from "@rankwise/core/backend";
import { runExchange } from "@rankwise/core/testing";
import { glooTcp, glooTcpInfo } from "@rankwise/gloo-tcp";
import { ncclInfo } from "@rankwise/nccl";

async function runRank(rank, sharedMemory) {
  const initMethod = `file://${process.cwd()}/store-${process.pid}-${sharedMemory}`;
  const backend = glooTcp({ sharedMemory });
  const world = await initProcessGroup({ backend, initMethod, rank, worldSize: 2 });
  const faults = [];
  for (const dtype of sharedMemory ? Object.keys(DTYPE_BYTES) : ["float32"]) {
    for (const op of ["sum", "product", "max"]) {
      faults.push(...(await runExchange(world, { method: "allReduce", count: 20_011, dtype, op })));
    }
  }
  // A failure unwinds the engine's stack, which takes a C++ runtime that works.
  const failure = await world.allReduce(new Float32Array(rank + 1)).catch((error) => error);
  if (failure?.code !== "ERR_DIST_MISMATCH") faults.push(`a mismatch gave ${failure}`);
  await world.close();
  return faults;
}

const faults = [];
for (const sharedMemory of [true, false]) {
  faults.push(...(await Promise.all([0, 1].map((rank) => runRank(rank, sharedMemory)))).flat());
}
const { kernel } = glooTcpInfo();
const nccl = ncclInfo().reason ?? "";
const loaded = readFileSync("/proc/self/maps", "utf8").match(/[^/]+\/[^/]+\.node$|libc[-.].*/gm);
const files = [...new Set(loaded)].toSorted((a, b) => a.localeCompare(b));
console.log(JSON.stringify({ arch: process.arch, kernel, nccl, faults, files }));
