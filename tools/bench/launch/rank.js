// One rank of the launch benchmark.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";

const world = await initProcessGroup({ backend: glooTcp() });
await world.barrier();
await world.close();
// Not getrusage(), whose peak includes the launcher that this process was forked from.
console.log(/VmHWM.*/.exec(readFileSync("/proc/self/status", "utf8"))?.[0]);
