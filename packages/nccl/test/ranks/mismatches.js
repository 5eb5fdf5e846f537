// Scenarios in which rank 1 disagrees with the two others. Each gives how the call ended.
import { CudaTensor } from "@rankwise/nccl";
import { filled, outcome } from "./helpers.js";

const pick = (group, usual, odd) => (group.rank === 1 ? odd : usual);
const three = (length) => [0, 1, 2].map(() => filled(length, 0));

export const length = (g) => outcome(() => g.allReduce(filled(pick(g, 8, 7), 1)));

export const emptiness = (g) => outcome(() => g.allReduceSync(filled(pick(g, 8, 0), 1)));

export const dtype = (g) =>
  outcome(() => g.allReduce(CudaTensor.zeros(pick(g, "float32", "int32"), 4)));

export const op = (g) => outcome(() => g.allReduce(filled(4, 1), { op: pick(g, "sum", "max") }));

export const method = (g) =>
  outcome(() =>
    pick(
      g,
      () => g.allReduce(filled(4, 1)),
      () => g.broadcast(filled(4, 1), 0),
    )(),
  );

export const root = (g) => outcome(() => g.broadcast(filled(4, 1), pick(g, 0, 1)));

export const label = (g) => outcome(() => g.barrier({ label: pick(g, "a", "b") }));

export const device = (g) => outcome(() => g.allReduce(pick(g, filled(4, 1), new Float32Array(4))));

export const objects = (g) => outcome(() => (g.rank === 1 ? g.allGatherObject(1) : g.barrier()));

export const gathered = (g) => outcome(() => g.gather(three(4), filled(pick(g, 4, 3), 1), 0));

export const scattered = (g) => outcome(() => g.scatter(filled(pick(g, 4, 3), 1), three(4), 0));

export const split = (g) => {
  const inputSplits = g.rank === 1 ? [2, 1, 1] : [1, 1, 1];
  return outcome(() => g.allToAllSingle(filled(3, 0), filled(pick(g, 3, 4), 0), { inputSplits }));
};

export const listed = (g) =>
  outcome(() => g.allGather(three(4).with(0, filled(pick(g, 4, 3), 0)), filled(4, 1)));

// Rank 1's second call pairs with the others' first in NCCL, and would give a result.
export async function refusedOnOneRank(g) {
  const x = CudaTensor.zeros("int32", 4);
  if (g.rank === 1) await outcome(() => g.allReduce(x, { op: "band" }));
  return outcome(() => g.allReduce(x));
}

/** Rank 2 only hears of it. */
async function transfer(g, sent, expected) {
  return outcome(async () => {
    if (g.rank === 0) await g.send(filled(sent, 1), 1);
    if (g.rank === 1) await g.recv(filled(expected, 0), 0);
    if (g.rank !== 1) await g.barrier();
  });
}

export const shortReceive = (g) => transfer(g, 8, 7);

export const longReceive = (g) => transfer(g, 100_000, 100_001);

export const toSelf = (g) =>
  outcome(() =>
    g.rank === 1
      ? g.batchSendRecv([
          { send: filled(2, 0), to: 1 },
          { recv: filled(3, 0), from: 1 },
        ])
      : g.barrier(),
  );
