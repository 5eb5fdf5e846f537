// Cases for the calls on structured-clone values.
import type { ObjectMethod } from "../../../backend/operation.js";
import { range } from "../trial.js";
import type { Case, Trial } from "../trial.js";

/** From nothing at all to more than an eager send, and different in size on every rank. */
const VALUES: ((rank: number) => unknown)[] = [
  (rank) => (rank % 2 ? null : undefined),
  (rank) => ({
    text: "é".repeat(rank),
    big: 2n ** 70n + BigInt(rank),
    when: new Date(rank),
    map: new Map([[rank, new Set([NaN, -0])]]),
    array: Float64Array.of(rank, 0.1),
  }),
  (rank) => `${rank}`.repeat(rank % 2 ? 5 : 150_000 + rank),
];

/** Runs `check` with each kind of value, and a different root for each. */
function withValues(
  method: ObjectMethod,
  check: (trial: Trial, valueOf: (rank: number) => unknown, root: number) => Promise<void>,
): Case {
  return async (trial) => {
    for (const [index, valueOf] of VALUES.entries()) {
      const checked = check(trial, valueOf, index % trial.size);
      if (trial.refuses({ method })) return trial.checkRefusal(method, checked);
      await checked;
    }
  };
}

export const objectCases: Record<string, Case> = {
  broadcastObject: withValues("broadcastObject", async (trial, valueOf, root) => {
    const received = await trial.call("broadcastObject", valueOf(trial.rank), root);
    trial.equal("the value", received, valueOf(root));
  }),

  allGatherObject: withValues("allGatherObject", async (trial, valueOf) => {
    const received = await trial.call("allGatherObject", valueOf(trial.rank));
    trial.equal("the values", received, range(trial.size).map(valueOf));
  }),

  gatherObject: withValues("gatherObject", async (trial, valueOf, root) => {
    const received = await trial.call("gatherObject", valueOf(trial.rank), root);
    trial.equal(
      "the values",
      received,
      trial.rank === root ? range(trial.size).map(valueOf) : null,
    );
  }),

  scatterObject: withValues("scatterObject", async (trial, valueOf, root) => {
    const values = trial.rank === root ? range(trial.size).map(valueOf) : null;
    trial.equal("the value", await trial.call("scatterObject", values, root), valueOf(trial.rank));
  }),

  async allToAllObject(trial) {
    const { rank, size } = trial;
    for (const turn of VALUES.keys()) {
      const valueOf = (from: number, to: number) => [
        to,
        VALUES[(turn + to) % VALUES.length]!(from),
      ];
      const values = range(size).map((to) => valueOf(rank, to));
      const expected = range(size).map((from) => valueOf(from, rank));
      trial.equal("the values", await trial.call("allToAllObject", values), expected);
    }
  },

  async "sendObject and recvObject"(trial) {
    const { rank, size, next, previous } = trial;
    if (trial.refuses({ method: "sendObject" })) {
      return trial.checkRefusal("sendObject", trial.call("sendObject", 0, next));
    }
    for (const valueOf of size > 1 ? VALUES : []) {
      if (rank === 0) await trial.call("sendObject", valueOf(rank), next);
      trial.equal("the value", await trial.call("recvObject", previous), valueOf(previous));
      if (rank !== 0) await trial.call("sendObject", valueOf(rank), next);
    }
  },

  async "objects have a tag space of their own"(trial) {
    const { group, rank, next, previous } = trial;
    if (trial.departs("overtaking") || trial.refuses({ method: "sendObject" })) return;
    const sends = [group.send(await trial.tensor([rank]), next), group.sendObject(rank, next)];
    trial.equal("the value", await trial.call("recvObject", previous), previous);
    await trial.call("recv", await trial.tensor([-1], [previous]), previous);
    await Promise.all(sends);
  },
};
