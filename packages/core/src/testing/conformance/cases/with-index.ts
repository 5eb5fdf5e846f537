// Cases for allReduceWithIndex: which value wins, and which index goes with it.
import { isInteger } from "../../../tensor/dtype.js";
import type { DType } from "../../../tensor/dtype.js";
import { LAYOUT_NAMES, isStrided } from "../layouts.js";
import type { LayoutName } from "../layouts.js";
import { LARGE, range } from "../trial.js";
import type { Case, Trial } from "../trial.js";
import { DTYPES, FLOATS, generate, hash, reduceValues, sample } from "../values.js";
import type { Value } from "../values.js";

interface Variant {
  readonly count: number;
  readonly dtype?: DType;
  readonly indexDType?: DType;
  /** Of the values and of the indices. */
  readonly layouts?: readonly LayoutName[];
  /** What the values are drawn from. Three of the dtype unless given, so that many tie. */
  readonly choices?: readonly Value[];
}

async function check(trial: Trial, op: "min" | "max", variant: Variant): Promise<void> {
  const { count, dtype = "float32", indexDType = "int32", layouts = [], choices } = variant;
  const { rank, size } = trial;
  const recipe = { op, size, small: false, wide: false };
  function valueAt(from: number, i: number): Value {
    const choice = hash(from, i) % (choices?.length ?? 3);
    return choices?.[choice] ?? sample({ ...recipe, dtype }, 0, choice, i);
  }
  const indexAt = (from: number, i: number) => sample({ ...recipe, dtype: indexDType }, 1, from, i);
  function bestAt(i: number): Value {
    const values = range(size).map((from) => valueAt(from, i));
    return values.includes(NaN) ? NaN : reduceValues(dtype, op, values);
  }
  function winnerAt(i: number): Value {
    // `includes` finds a NaN, and takes the two zeros for equal.
    const best = [bestAt(i)];
    const tied = range(size).filter((from) => best.includes(valueAt(from, i)));
    const indices = tied.map((from) => indexAt(from, i));
    return reduceValues(indexDType, "min", indices);
  }
  async function place(type: DType, own: typeof valueAt, all: typeof bestAt, layout?: LayoutName) {
    const before = generate(type, count, (i) => own(rank, i));
    const content = { before, after: generate(type, count, all) };
    // Either zero may be the value of their tie.
    const tolerance = choices && type === dtype ? Number.MIN_VALUE : 0;
    return (await trial.arena([content], { dtype: type, layout, tolerance })).tensors[0];
  }

  const values = await place(dtype, valueAt, bestAt, layouts[0]);
  const indices = await place(indexDType, indexAt, winnerAt, layouts[1]);
  const method = "allReduceWithIndex";
  const isRefused = [dtype, indexDType].some((each) =>
    trial.refuses({ method, dtype: each, op, strided: layouts.some(isStrided) }),
  );
  const what = JSON.stringify({ op, count, dtype, indexDType, layouts });
  const call = trial.call(method, values, indices, { op });
  if (isRefused) return trial.checkRefusal(what, call);
  await call;
  await trial.verify(what);
}

const each =
  (variants: readonly Variant[]): Case =>
  async (trial) => {
    for (const variant of variants) {
      for (const op of ["min", "max"] as const) await check(trial, op, variant);
    }
  };

const INTEGERS = DTYPES.filter(isInteger);

const floatsFrom = (choices: number[]) => FLOATS.map((dtype) => ({ count: 67, dtype, choices }));

export const withIndexCases: Record<string, Case> = {
  "allReduceWithIndex: empty, short and long tensors": each(
    [0, 1, 1000, LARGE].map((count) => ({ count })),
  ),

  "allReduceWithIndex: the lowest index wins a tie, in every dtype of each": each(
    DTYPES.map((dtype, i) => ({ count: 67, dtype, indexDType: INTEGERS[i % INTEGERS.length]! })),
  ),

  "allReduceWithIndex: strided views": each(
    LAYOUT_NAMES.map((layout, i) => ({
      count: 12,
      indexDType: "int64",
      layouts: [layout, LAYOUT_NAMES.at(-1 - i)!],
    })),
  ),

  "allReduceWithIndex: the two zeros tie": each(floatsFrom([0, -0, 0, -0, 1, -1])),

  async "allReduceWithIndex: a NaN wins, even over an infinity"(trial) {
    if (!trial.departs("nan")) await each(floatsFrom([NaN, Infinity, -Infinity, 1]))(trial);
  },
};
