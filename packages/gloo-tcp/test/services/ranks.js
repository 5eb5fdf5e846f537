// Ranks that listen, probe, and sit on several hosts.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { connectAll, die, failureOf } from "../faults/common.js";
import { SCENARIOS } from "./scenarios.js";

/** Tells, under each scenario's name, what it threw. */
export async function runScenarios(context) {
  const world = await connectAll(context);
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const group = await world.split({ color: 0 });
    const failure = await failureOf(() => scenario(group, world).then(() => group.close()));
    if (failure) await group.abort();
    await context.tell(name, failure?.stack ?? null);
  }
  await world.close();
}

/** Rank 2 is killed while the others listen. They listen again in the shrunk group. */
export async function listenAcrossKill(context) {
  const world = await connectAll(context);
  const next = world.messages().next();
  await world.barrier().catch(() => {});
  if (world.rank === 2) die();
  const { code, ranks } = await failureOf(() => next);
  const group = await world.shrink();
  await group.sendObject("again", 1 - group.rank);
  const { value } = await group.messages().next();
  await group.close();
  await world.close();
  return { code, ranks, value: value.value };
}

/** Rank 1 exits with a listener open, which must look like a close and not like a crash. */
export async function exitWhileListening(context) {
  const world = await connectAll(context);
  const next = world.messages().next();
  if (world.rank === 1) process.exit(0);
  const { done } = await next;
  await world.close();
  return done;
}

export async function onHosts({ rank }) {
  process.env.RANKWISE_HOST_ID = ["a", "b", "a"][rank];
  const world = await initProcessGroup({ backend: glooTcp() });
  const [host, reversed] = [await world.splitByHost(), await world.newGroup([2, 1, 0])];
  const places = [world, reversed, host].map(({ localRank, localSize }) => [localRank, localSize]);
  const neighbours = await host.allGatherObject(rank);
  await world.close();
  return { places, neighbours };
}
