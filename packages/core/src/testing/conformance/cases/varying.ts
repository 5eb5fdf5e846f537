// What only the calls of varying length need. Their lengths, dtypes and views are in tensors.ts.
import { range } from "../trial.js";
import type { Case, Trial } from "../trial.js";

/** Calls the method so that every rank gets `x` from this one. */
const share = (trial: Trial, method: string, x: unknown) =>
  (method === "allGatherVarying"
    ? trial.call(method, x)
    : trial.call("allToAllVarying", Array<unknown>(trial.size).fill(x))) as Promise<Uint8Array[]>;

const casesOf = (method: "allGatherVarying" | "allToAllVarying"): Record<string, Case> => ({
  async [`${method}: results are copies, of the input's class`](trial) {
    if (trial.profile.device || trial.refuses({ method, dtype: "uint8" })) return;
    const textOf = (rank: number) => Buffer.from("é".repeat(rank + 1));
    const own = textOf(trial.rank);
    const [first, second] = [await share(trial, method, own), await share(trial, method, own)];
    for (const changed of [own, ...second]) changed.fill(0);
    trial.equal("the first call's result", first, range(trial.size).map(textOf));
  },

  async [`${method}: an input is read after the earlier calls have written it`](trial) {
    const { group, size } = trial;
    for (const layout of ["contiguous", "everyOther"] as const) {
      if (trial.refuses({ method, dtype: "float32", strided: layout !== "contiguous" })) continue;
      const x = await trial.pattern(3, [1, 1], [size, size], layout);
      const before = range(size).map(() => Float32Array.of(1, 2, 3));
      trial.equal(`the ${layout} inputs`, await share(trial, method, x), before);
      await trial.delay(0);
      const [, results] = await Promise.all([group.allReduce(x), share(trial, method, x)]);
      const sums = before.map((values) => values.map((value) => size * value));
      trial.equal(`the ${layout} inputs after an allReduce`, results, sums);
    }
  },
});

export const varyingCases = { ...casesOf("allGatherVarying"), ...casesOf("allToAllVarying") };
