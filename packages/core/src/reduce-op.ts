// The ways to combine the ranks' elements, and which element types each one suits.
import { invalidArgument } from "./errors.js";
import { show } from "./show.js";
import { isFloat, type DType, type FloatDType } from "./tensor/dtype.js";

type BitwiseOp = "band" | "bor" | "bxor";

export interface PremulSum {
  readonly name: "premulSum";
  readonly factor: number;
}

/** A table, since the compiler looks up a generic type's bound there but not in a conditional type. */
type OpsByDType = {
  [D in DType]: D extends FloatDType
    ? "avg" | PremulSum
    : D extends "bool"
      ? BitwiseOp
      : "avg" | BitwiseOp;
};

/** The ops that elements of type `D` allow. */
export type ReduceOp<D extends DType = DType> = "sum" | "product" | "min" | "max" | OpsByDType[D];

export type ReduceOpName = Exclude<ReduceOp, PremulSum> | "premulSum";

export const REDUCE_OP_NAMES: readonly string[] = Object.keys({
  sum: true,
  avg: true,
  product: true,
  min: true,
  max: true,
  band: true,
  bor: true,
  bxor: true,
  premulSum: true,
} satisfies Record<ReduceOpName, true>);

/** A sum in which this rank's elements are first multiplied by `factor`, which may differ by rank. */
export function premulSum(factor: number): PremulSum {
  if (typeof factor !== "number") {
    throw invalidArgument(`premulSum's factor must be a number, but is ${show(factor)}`);
  }
  return Object.freeze({ name: "premulSum", factor });
}

function isPremulSum(op: unknown): op is PremulSum {
  const candidate = op as Partial<PremulSum> | null;
  return candidate?.name === "premulSum" && typeof candidate.factor === "number";
}

export function checkReduceOp(op: ReduceOp, dtype: DType): ReduceOpName {
  switch (op) {
    case "sum":
    case "product":
    case "min":
    case "max":
      return op;
    case "avg":
      if (dtype === "bool") throw invalidArgument('op "avg" is not defined for bool');
      return op;
    case "band":
    case "bor":
    case "bxor":
      if (isFloat(dtype)) throw invalidArgument(`op "${op}" needs integers or bool, not ${dtype}`);
      return op;
    default:
      if (!isPremulSum(op)) {
        throw invalidArgument(
          `op is ${show(op)}, which is not one of "sum", "avg", "product", "min", "max", ` +
            `"band", "bor", "bxor" and premulSum(factor)`,
        );
      }
      if (!isFloat(dtype)) throw invalidArgument(`premulSum needs floats, not ${dtype}`);
      return "premulSum";
  }
}
