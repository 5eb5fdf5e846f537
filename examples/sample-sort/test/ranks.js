// Makes many sorts in one set of processes. Each has an input for each of the first few ranks.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { sampleSort } from "../sort.ts";

export default async function ({ rank, args: sorts }) {
  const world = await initProcessGroup({ backend: glooTcp() });
  const slices = [];
  for (const inputs of sorts) {
    const group = await world.newGroup([...inputs.keys()]);
    slices.push(group && (await sampleSort(group, inputs[rank])));
  }
  await world.close();
  return slices;
}
