// Runs each function that a module exports on a group of its own, so that one's failure spares the next.
import { initProcessGroup } from "@rankwise/core";
import { nccl } from "@rankwise/nccl";

export default async function ({ args: { module, checkCalls, withGloo } }) {
  const cpu = withGloo ? [(await import("@rankwise/gloo-tcp")).glooTcp()] : [];
  const world = await initProcessGroup({
    backend: [...cpu, nccl({ checkCalls })],
    timeoutMs: 60_000,
  });
  const results = {};
  for (const [name, scenario] of Object.entries(await import(`./${module}.js`))) {
    const group = await world.newGroup(world.ranks);
    results[name] = await scenario(group, world).then(
      (value) => ({ value }),
      (error) => ({ crash: error.stack }),
    );
    await world.barrier();
    await group.abort();
    await world.barrier();
  }
  await world.close();
  return results;
}
