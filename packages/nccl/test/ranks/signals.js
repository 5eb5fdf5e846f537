// Ranks that get a signal while they block on the GPU. `args.backends` lists theirs, in order.
import { setTimeout } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { nccl } from "@rankwise/nccl";
import { filled, outcome, valuesOf } from "./helpers.js";

const BACKENDS = { glooTcp, nccl };

const connect = (names) => initProcessGroup({ backend: names.map((name) => BACKENDS[name]()) });

const BLOCKING = {
  device: (group) => group.recvSync(filled(1, 0), 1),
  host: (group) => group.recvSync(new Float32Array(1), 1),
  waitSync: (group) => group.waitSync(group.recv(filled(1, 0), 1)),
};

/** Has `signal` come now, and gives a Promise of the listener's running. */
function raise(signal) {
  const staying = setInterval(() => {}, 1000);
  const handled = new Promise((resolve) => process.once(signal, resolve));
  process.kill(process.pid, signal);
  return handled.finally(() => clearInterval(staying));
}

/** Rank 1 never sends, so only the signal can end rank 0's call. Each way has a group of its own. */
export async function giveWay({ rank, args: { backends, signals } }) {
  const world = await connect(backends);
  const results = [];
  for (const [way, signal] of Object.entries(signals)) {
    const group = await world.newGroup([0, 1]);
    await group.allReduce(filled(1, 0));
    await world.barrier();
    const handled = rank === 0 ? raise(signal) : undefined;
    const call = rank === 0 ? BLOCKING[way] : () => group.recv(filled(1, 0), 0);
    results.push({ ...(await outcome(() => call(group))), handled: await handled });
  }
  // A signal that has been handled ends no later call, however long it waits.
  if (rank === 1) await setTimeout(1000);
  const sum = filled(1, 1);
  world.allReduceSync(sum);

  const listener = () => {};
  process.on("SIGTERM", listener);
  await world.close();
  return { results, sum: valuesOf(sum), listenersLeft: process.listenerCount("SIGTERM") - 1 };
}

/** The test sends the signal. A listener that has gone must leave its default action behind. */
export async function blockWithoutListener({ rank, args: { backends }, tell }) {
  const world = await connect(backends);
  if (rank === 1) return outcome(() => world.recv(filled(1, 0), 0));
  await raise("SIGTERM");
  await tell("blocking");
  return BLOCKING.device(world);
}

/** The backend whose addon counts the signals has closed by the time that the other one blocks. */
export async function outliveTheCounter({ rank }) {
  const first = await connect(["glooTcp"]);
  const second = await connect(["nccl"]);
  await first.close();
  await second.barrier();
  const handled = rank === 0 ? raise("SIGINT") : undefined;
  const call = rank === 0 ? BLOCKING.device : () => second.recv(filled(1, 0), 0);
  const result = { ...(await outcome(() => call(second))), handled: await handled };
  await second.close();
  return result;
}
