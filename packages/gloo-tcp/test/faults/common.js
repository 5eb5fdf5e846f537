// What the ranks of all the fault tests share.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { TcpStore } from "@rankwise/store";

async function storeOnRankZero({ rank, tell, heard }) {
  const host = "127.0.0.1";
  if (rank > 0) return TcpStore.connect({ host, port: await heard("port") });
  const store = await TcpStore.listen({ host, port: 0 });
  await tell("port", store.port);
  return store;
}

/** Connects, and waits until the test knows that no rank is still starting up. */
export async function connectAll(context) {
  const { rank, size, args, tell, heard } = context;
  // Both timeouts outlast any test, so that no fault is found by them unless the test shortens one.
  const { transport, heartbeatTimeoutMs = 300_000, hostsStore } = args;
  const backend = glooTcp({ sharedMemory: transport !== "tcp", heartbeatTimeoutMs });
  const store = hostsStore ? await storeOnRankZero(context) : undefined;
  const world = await initProcessGroup({ backend, store, rank, worldSize: size });
  if (rank > 0) await store?.close();
  await tell("connected");
  await heard("go");
  return world;
}

/** What `action` throws, in a form that can be sent to the test, or else `null`. */
export async function failureOf(action) {
  try {
    await action();
    return null;
  } catch (error) {
    const { name, code, ranks, worldRanks, message, stack, cause } = error;
    return { name, code, ranks, worldRanks, message, stack, cause: cause?.message };
  }
}

/** Keeps the event loop from turning. */
export const block = (ms) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

export const die = () => process.kill(process.pid, "SIGKILL");
