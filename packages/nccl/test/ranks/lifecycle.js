// Ranks that start and end their groups in various ways.
import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { initProcessGroup, premulSum, tensor } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { CudaTensor, nccl, ncclInfo } from "@rankwise/nccl";
import { FileStore } from "@rankwise/store";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, outcome, until, valuesOf } from "./helpers.js";

export async function gatherOnes({ args: path }) {
  const store = await FileStore.open(path);
  const world = await initProcessGroup({ backend: nccl(), store, rank: 0, worldSize: 1 });
  const ones = new Float32Array(100).fill(1);
  const [host, cuda] = [new Float32Array(100), CudaTensor.zeros("float32", 100)];
  const square = (data) => tensor(data, { shape: [10, 10] });
  await world.allGatherSingle(square(host), square(ones));
  await world.allGatherSingle(square(cuda), square(CudaTensor.from(ones)));
  await world.close();
  await store.close();
  return { host, cuda: cuda.download() };
}

export async function scaleAlone() {
  const world = await initProcessGroup({ backend: nccl() });
  const results = [5, 4097, 2 ** 17 + 1, 2 ** 18 + 3 * 4096 + 2].map((length) => {
    const [inPlace, avg, scattered] = [filled(length, 2), filled(length, 0), filled(length, 0)];
    world.reduceScatterSingleSync(avg, inPlace, { op: "avg" });
    world.reduceScatterSingleSync(scattered, inPlace, { op: premulSum(3) });
    world.allReduceSync(inPlace, { op: premulSum(3) });
    return { inPlace: valuesOf(inPlace), avg: valuesOf(avg), scattered: valuesOf(scattered) };
  });
  await world.close();
  return results;
}

export async function rounds({ rank }) {
  const doubles = controls();
  const round = async () => {
    const world = await initProcessGroup({ backend: nccl() });
    const child = await world.newGroup([1, 0]);
    await child.allReduce(new Int16Array(10));
    await (rank === 0 ? world.send(new Int8Array(3), 1) : world.recv(new Int8Array(3), 0));
    await world.close();
    const counters = ["deviceBytes", "pinnedBytes", "communicators", "streams", "events"];
    return {
      descriptors: readdirSync("/proc/self/fd").length,
      threads: readdirSync("/proc/self/task").length,
      ...Object.fromEntries(counters.map((name) => [name, doubles.counter(name)])),
    };
  };
  const first = await round();
  await round();
  return { first, last: await round() };
}

export async function countCheckMessages({ size }) {
  const world = await initProcessGroup({ backend: [glooTcp(), nccl()] });
  const sentBy = async (call) => {
    const before = world.details["gloo-tcp"].messagesSent;
    await call();
    return world.details["gloo-tcp"].messagesSent - before;
  };
  const allReduce = await sentBy(() => world.allReduce(filled(4, 1)));
  const allToAll = await sentBy(() => world.allToAllSingle(filled(size, 0), filled(size, 1)));
  await world.close();
  return { allReduce, allToAll };
}

/** A backend that listens has to tell the others its port. */
export async function startBesideGloo({ args: order }) {
  const workers = [];
  const exchanged = [];
  process.on("worker", (worker) => workers.push(worker));
  const spied = (backend) => ({
    ...backend,
    connect(context) {
      const exchange = (key, text) => {
        if ("port" in JSON.parse(text || "{}")) exchanged.push(backend.name);
        return context.exchange(key, text);
      };
      return backend.connect({ ...context, exchange });
    },
  });
  const backend = order.map((name) => spied({ glooTcp, nccl }[name]()));
  const world = await initProcessGroup({ backend });
  await world.allReduce(filled(4, 1));
  await world.close();
  return { backends: world.backends, listeners: exchanged, workers: workers.length };
}

export async function exitWithoutClosing({ rank }) {
  const world = await initProcessGroup({ backend: nccl() });
  if (rank === 0) return world.send(filled(4, 5), 1).then(() => null);
  await setTimeout(300);
  const x = filled(4, 0);
  await world.recv(x, 0);
  return valuesOf(x);
}

/** Rank 0 is a worker thread, which is terminated during calls that rank 1 never makes. */
export async function terminatedInCalls({ rank, args: worker }) {
  if (rank === 1) {
    const world = await initProcessGroup({ backend: nccl() });
    return outcome(() => world.recvObject(0)).finally(() => world.close());
  }
  const doubles = controls();
  const thread = new Worker(new URL(worker, import.meta.url));
  await until(() => doubles.counter("ncclAllReduce") > 0);
  await thread.terminate();
  return doubles.counter("communicators");
}

/** What the host offers, and how starting goes with this rank's entry of `args`. */
export async function tryToStart({ rank, args }) {
  const { inject, ...options } = args?.[rank] ?? {};
  if (inject) controls().inject(inject, 2);
  const init = await outcome(async () => {
    const world = await initProcessGroup({ backend: nccl(options) });
    await world.barrier().finally(() => world.close());
  });
  return { info: ncclInfo(), init, tensor: await outcome(() => filled(1, 0)) };
}

export function startBesideAnotherRelease({ rank }) {
  const backend = nccl();
  const connect = (context) => {
    const exchange = (key, text) =>
      context.exchange(
        key,
        JSON.stringify({ ...JSON.parse(text), ...(rank && { wireVersion: 99 }) }),
      );
    return backend.connect({ ...context, exchange });
  };
  return outcome(() => initProcessGroup({ backend: { ...backend, connect } }));
}

export const describeHost = () => ncclInfo();
