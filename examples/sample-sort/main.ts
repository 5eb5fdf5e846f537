// Sorts random keys that are spread over the ranks, and shows which of them each rank ends up with.
//
//   npx rankwise run --nproc-per-node 4 examples/sample-sort/main.ts
import { randomFillSync } from "node:crypto";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { sampleSort } from "./sort.ts";

const KEYS_PER_RANK = 250_000;

const world = await initProcessGroup({ backend: glooTcp() });
const { keys, offset } = await sampleSort(world, randomFillSync(new Uint32Array(KEYS_PER_RANK)));
console.log(`places ${offset} to ${offset + keys.length - 1}: keys ${keys[0]} to ${keys.at(-1)}`);
await world.close();
