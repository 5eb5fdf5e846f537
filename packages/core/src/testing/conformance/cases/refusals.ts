// Cases for calls that are turned away before anything is sent, which must leave the group usable.
import type { PublicMethod } from "../../../process-group.js";
import { range } from "../trial.js";
import type { Case } from "../trial.js";

export const refusalCases: Record<string, Case> = {
  async "a bad argument leaves the tensors alone and the group usable"(trial) {
    const { size, next } = trial;
    const values = range(size);
    const floats = () => trial.tensor(values);
    const integers = () => trial.tensor(values, values, { dtype: "int32" });
    const calls: Record<string, () => Promise<[PublicMethod, ...unknown[]]>> = {
      "no tensor": async () => ["allReduce", values],
      "a root outside the group": async () => ["broadcast", await floats(), size],
      "a bitwise op on floats": async () => ["allReduce", await floats(), { op: "bxor" }],
      "two dtypes": async () => ["allToAllSingle", await floats(), await integers()],
      "a wrong length": async () => ["allGatherSingle", await floats(), await trial.tensor([1, 2])],
      "an overlap": async () => ["allToAllSingle", ...Array<unknown>(2).fill(await floats())],
      "a negative tag": async () => ["send", await floats(), next, { tag: -1 }],
      "a value that cannot be cloned": async () => ["allGatherObject", () => {}],
    };
    for (const [what, describe] of Object.entries(calls)) {
      await trial.rejects(what, "ERR_DIST_INVALID_ARGUMENT", trial.call(...(await describe())));
      await trial.checkUsable(what);
    }
  },

  async "a refusal among calls in flight disturbs none of them"(trial) {
    const { group, size } = trial;
    const x = await trial.pattern(5, [1, 1], [size ** 2, size ** 2]);
    await trial.delay(0);
    const first = group.allReduce(x, { label: "first" });
    await trial.rejects("a bad root", "ERR_DIST_INVALID_ARGUMENT", trial.call("reduce", x, -1));
    await trial.call("allReduce", x, { label: "second", timeoutMs: Infinity });
    await first;
  },
};
