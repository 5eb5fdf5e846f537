// Scenarios for two ranks whose groups have both glooTcp() and nccl().
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, valuesOf } from "./helpers.js";

export async function dispatch(group) {
  const [host, cuda] = [Int32Array.of(group.rank + 1), filled(4, 1)];
  const launchesOf = async (step) => (await growth(controls(), ["launches"], step)).launches;
  const launches = [
    await launchesOf(() => group.allReduce(host, { op: "bor" })),
    await launchesOf(() => group.allReduce(cuda)),
    await launchesOf(() => Promise.all([group.barrier(), group.allGatherObject(1)])),
    await launchesOf(() => group.allReduceSync(cuda)),
  ];
  return { backends: group.backends, launches, values: [host[0], ...valuesOf(cuda)] };
}

export async function mixedInOneCall(group) {
  const refusal = await outcome(() =>
    group.allReduceCoalesced([new Float32Array(1), filled(1, 0)]),
  );
  return [refusal, await outcome(() => group.allReduce(filled(1, 0)))];
}

export const devicesDiffer = (group) =>
  outcome(() => group.allReduce(group.rank === 0 ? filled(4, 1) : new Float32Array(4)));

export async function failureCrossesBackends(group) {
  const receiving = group.recv(filled(1, 0), 1 - group.rank);
  await outcome(() => group.barrier({ label: `${group.rank}` }));
  return outcome(() => receiving);
}

// The group's first call on the GPU has to make its communicator, which takes far longer than a barrier.
export async function orderAcrossDevices(group) {
  const x = filled(4, 1);
  let isDone = false;
  void group.allReduce(x).then(() => (isDone = true));
  await group.barrier();
  return [isDone, valuesOf(x)];
}

export async function sendsOnBothDevices(group) {
  const [cuda, host] = [filled(4, 1 - group.rank), Float32Array.of(2 - 2 * group.rank)];
  if (group.rank === 0) await Promise.all([group.send(cuda, 1), group.send(host, 1)]);
  else await group.recv(host, 0).then(() => group.recv(cuda, 0));
  return [valuesOf(cuda), [...host]];
}
