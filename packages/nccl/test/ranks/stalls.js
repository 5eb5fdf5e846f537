// Scenarios in which rank 1 never makes rank 0's call, which blocks a thread in CUDA or in NCCL.
import { CudaStream } from "@rankwise/nccl";
import { filled, outcome, valuesOf } from "./helpers.js";

const SHORT = { timeoutMs: 300 };
const MIB = 2 ** 18;

/** Gives how the call ends, and a sum on the world, which must still work. */
const unmet =
  (call, { isFirst = false } = {}) =>
  async (group, world) => {
    if (!isFirst) await group.allReduce(filled(4, 1));
    const { code, ranks } = await outcome(() =>
      group.rank === 0 ? call(group) : group.recvObject(0),
    );
    const sum = filled(1, 1);
    await world.allReduce(sum);
    return { code, ranks, sum: valuesOf(sum) };
  };

const arrays = () => Array.from({ length: 1100 }, () => new Float32Array(4));

export const firstCall = unmet((g) => g.allReduce(filled(4, 1), SHORT), { isFirst: true });

export const newAlgorithm = unmet((g) => g.allReduceSync(filled(2 * MIB, 1), SHORT));

export const firstUseOfAPeer = unmet((g) => g.allToAllSingle(filled(2, 0), filled(2, 1), SHORT));

export const runningKernel = unmet((g) => g.allReduceSync(filled(4, 1), SHORT));

export const moreCopiesThanAStreamHolds = unmet((g) => g.allReduceCoalesced(arrays(), SHORT));

export const moreCopiesInABlockingCall = unmet((g) => g.allReduceCoalescedSync(arrays(), SHORT));

export const split = unmet((g) =>
  Promise.all([g.recv(filled(1, 0), 1, SHORT), g.mesh({ all: 2 })]),
);

export const synchronizing = unmet((g) => {
  const stream = new CudaStream();
  const calls = [
    g.recv(filled(MIB, 0), 1, { ...SHORT, stream }),
    g.allReduce(filled(4, 1), { stream }),
  ];
  stream.synchronize();
  return Promise.all(calls);
});
