// Ranks that wait for rank 1, which comes only once the test has stopped and continued the whole job.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { TcpStore } from "@rankwise/store";

const backend = glooTcp({ heartbeatTimeoutMs: 300_000 });

async function whileStopped({ rank, tell, heard }, call) {
  await tell("ready");
  await heard(rank === 1 ? "continued" : "go");
  const result = call();
  await tell("waiting");
  return result;
}

export async function rendezvous(context) {
  const group = await whileStopped(context, () => initProcessGroup({ backend, ...context.args }));
  await group.close();
}

export async function shrink(context) {
  const world = await initProcessGroup({ backend });
  await world.barrier();
  const group = await whileStopped(context, () => world.shrink(context.args));
  await Promise.all([world.close(), group.close()]);
  return group.size;
}

export async function grow(context) {
  const { rank, args } = context;
  const world = rank === 0 && (await initProcessGroup({ backend, elastic: true, worldSize: 1 }));
  const group = await whileStopped(context, () =>
    world ? world.grow(args) : initProcessGroup({ backend, join: true }),
  );
  await group.close();
  return group.size;
}

export async function storeWait(context) {
  const store = await TcpStore.connect({ port: Number(process.env.MASTER_PORT) });
  await whileStopped(context, () => store.barrier("all", 2, context.args));
  await store.close();
}
