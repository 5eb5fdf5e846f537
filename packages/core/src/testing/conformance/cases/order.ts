// Cases for when calls take effect: barriers, calls left un-awaited, Sync calls among them, waitSync.
import type { LayoutName } from "../layouts.js";
import { LARGE, range } from "../trial.js";
import type { Case, Trial } from "../trial.js";

/** Each call reads what the one before it writes, and only the last is waited for. */
async function chain(trial: Trial, count: number, layout: LayoutName): Promise<void> {
  const { group, rank, size } = trial;
  const last = size - 1;
  const x = await trial.pattern(count, [rank + 1, rank + 1], [size ** 2, size ** 2], layout);
  const y = await trial.pattern(count, [-1, 0], [size ** 4, size ** 4], layout);
  const everyones = range(size).map(() => x);
  await trial.delay(0);
  const earlier = [
    group.broadcast(x, last),
    group.allReduce(x),
    group.reduceScatter(y, everyones),
    group.barrier(),
  ];
  await trial.call("allReduce", y);
  await trial.verify(`a chain of calls on ${count} ${layout} elements`);
  await Promise.all(earlier);
}

export const orderCases: Record<string, Case> = {
  async "a barrier waits for the last rank"(trial) {
    const waitMs = 20;
    for (const late of new Set([0, trial.size - 1])) {
      // The allReduce puts every rank's start before the late rank's wait, with no shared clock.
      const start = performance.now();
      await trial.checkUsable("the start");
      await trial.delay(late, waitMs + 2);
      await trial.call("barrier");
      trial.equal(`whether it waited for rank ${late}`, performance.now() - start >= waitMs, true);
    }
  },

  async "collectives take effect in the order that they were called"(trial) {
    for (const layout of ["contiguous", "everyOther", "transposed"] as const) {
      const strided = layout !== "contiguous";
      if (trial.refuses({ method: "allReduce", dtype: "float32", op: "sum", strided })) continue;
      for (const count of [6, LARGE]) await chain(trial, count, layout);
    }
  },

  async "many calls may be in flight"(trial) {
    const { group, size } = trial;
    const tensors = [];
    for (const i of range(100)) {
      tensors.push(await trial.pattern(i % 50 === 7 ? LARGE : i, [i, 1], [size * i, size]));
    }
    await trial.delay(size - 1);
    const calls = tensors.map((x, i) =>
      i % 10 === 9 ? trial.call("allReduce", x) : group.allReduce(x),
    );
    await Promise.all(calls);
  },

  async "one rank's Sync call meets another's async call"(trial) {
    const { group, rank, size } = trial;
    for (const count of [3, LARGE]) {
      const x = await trial.pattern(count, [1, 1], [size, size]);
      if (rank % 2 === Number(trial.sync)) group.allReduceSync(x);
      else await group.allReduce(x);
    }
  },

  async "waitSync finishes a call that is already started"(trial) {
    const { group, size } = trial;
    for (const count of [3, LARGE]) {
      const x = await trial.pattern(count, [1, 1], [size, size]);
      await trial.delay(trial.sync ? 0 : size - 1);
      const work = group.allReduce(x);
      trial.equal("waitSync's result", group.waitSync(work), undefined);
      await trial.verify(`waitSync on ${count} elements`);
      group.waitSync(work);
      await work;
    }
    if (trial.refuses({ method: "allGatherObject" })) return;
    trial.equal(
      "waitSync's result",
      group.waitSync(group.allGatherObject(group.rank)),
      range(size),
    );
  },
};
