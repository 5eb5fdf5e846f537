// Scenarios in which rank 1 of three lets the others down, though its process lives.
import { premulSum, tensor } from "@rankwise/core";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, outcome, valuesOf } from "./helpers.js";

const doubles = controls();
const SHORT = { timeoutMs: 100 };

export async function lateForCollective(group) {
  await group.broadcast(filled(1, 0), 0);
  if (group.rank === 1) return outcome(() => group.recvObject(0));
  const x = filled(4, 1);
  // Rank 0's clock starts only once rank 2 has made the call.
  if (group.rank === 0) await group.recvObject(2);
  const reducing = group.allReduce(x, group.rank === 0 ? SHORT : {});
  if (group.rank === 2) await group.sendObject("called", 0);
  const result = await outcome(() => reducing);
  // The doubles end the process if a kernel touches it after this.
  x.dispose();
  return result;
}

export const neverSends = (group) =>
  outcome(() => (group.rank === 0 ? group.recvSync(filled(4, 0), 1, SHORT) : group.recvObject(0)));

export const closesEarly = (group) =>
  outcome(() => (group.rank === 1 ? group.close() : group.allReduce(filled(4, 1))));

export const closesWithoutReceiving = (group) =>
  outcome(async () => {
    if (group.rank === 0) await group.send(filled(4, 1), 1);
    await (group.rank === 2 ? group.recvObject(2) : group.close());
  });

// A failure that reads like an earlier group's must still be reported.
export const closesWithoutReceivingAgain = closesWithoutReceiving;

export async function aborts(group) {
  await group.barrier();
  if (group.rank !== 1) await group.sendObject("ready", 1);
  if (group.rank !== 1) return outcome(() => group.allReduceSync(filled(4, 1)));
  await Promise.all([group.recvObject(0), group.recvObject(2)]);
  return outcome(() => group.abort("enough"));
}

const injecting = (name, error) => async (group, world) => {
  await group.barrier();
  await world.barrier();
  const x = tensor(filled(8, 1), { shape: [4], strides: [2] });
  if (group.rank === 1) doubles.inject(name, error);
  const calls = [group.allReduce(x), group.allReduce(x)];
  const outcomes = [await outcome(() => calls[0]), await outcome(() => group.barrier())];
  const y = filled(4, 1);
  await world.allReduce(y);
  return [...outcomes, valuesOf(y)];
};

export const kernelError = injecting("ncclKernel", 2);
export const callError = injecting("ncclAllReduce", 4);
export const launchError = injecting("cuLaunchKernel", 719);

/** A kernel that the group's failure keeps from starting must not leave its error to the next. */
async function withKernelError(isFaulty, error, step) {
  if (isFaulty) doubles.inject("ncclKernel", error);
  return outcome(step).finally(() => doubles.inject("ncclKernel", 0));
}

// Rank 2 is late, so the diagnosis of the mismatch outlasts the wait after rank 1's error.
export async function errorOfAMismatch(group, world) {
  await group.barrier();
  if (group.rank === 2) return outcome(() => group.recvObject(0));
  if (group.rank === 1) await world.recvObject(0);
  return withKernelError(group.rank === 1, 5, () => {
    const reducing = group.allReduce(filled(4 - group.rank, 1));
    if (group.rank === 0) world.sendObjectSync("called", 1);
    return reducing;
  });
}

export async function twoErrors(group) {
  await group.barrier();
  await withKernelError(group.rank !== 0, 2, () => group.allReduce(filled(4, 1)));
  return outcome(() => group.barrier());
}

// Rank 1's kernel may be on its way by then, so only the next call is sure to fail on all.
const asyncErrorIn = (name, call) => async (group, world) => {
  await call(group);
  await group.barrier();
  await world.barrier();
  if (group.rank === 1) doubles.inject(name, 2);
  await outcome(() => call(group));
  return outcome(() => group.barrier());
};

const scaledSum = (group) => group.allReduce(filled(4, 1), { op: premulSum(2) });

async function sendFromOneToZero(group) {
  if (group.rank === 0) await group.recv(filled(100_000, 0), 1);
  if (group.rank === 1) await group.send(filled(100_000, 1), 0);
}

export const ncclRedOpCreatePreMulSum = asyncErrorIn("ncclRedOpCreatePreMulSum", scaledSum);
export const ncclAllReduce = asyncErrorIn("ncclAllReduce", scaledSum);
export const ncclRedOpDestroy = asyncErrorIn("ncclRedOpDestroy", scaledSum);
export const ncclSend = asyncErrorIn("ncclSend", sendFromOneToZero);
