// How each reduction differs from a sum in the backward pass.
import type { ReduceOp } from "@rankwise/core";
import type { AutodiffAdapter } from "../adapter.js";
import { invalidArgument } from "../errors.js";
import type { CollectiveOptions, ReductionOptions } from "./options.js";

/** The differentiable collectives that these rules call in turn. */
interface Peers<T> {
  readonly group: { readonly rank: number; readonly size: number };
  allReduce(x: T, options: ReductionOptions): T;
  allGather(x: T, options: CollectiveOptions & { shapes: (readonly number[])[] }): T[];
}

type Op = ReductionOptions["op"];

export function checkDifferentiable(op: ReduceOp | undefined): void {
  if (op === "band" || op === "bor" || op === "bxor") {
    throw invalidArgument(`op "${op}" has no gradient: call the group itself for bitwise ops`);
  }
}

export const needsInputs = (op: Op): boolean => op === "min" || op === "max" || op === "product";

/**
 * Turns the gradient that an input would get from a sum into the one it gets from `op`, by
 * multiplying it with the derivative of the result by this rank's `x`.
 */
export function gradientUnder<T>(
  adapter: AutodiffAdapter<T>,
  peers: Peers<T>,
  { op = "sum", ...call }: ReductionOptions,
  gradient: T,
  x: T | undefined,
): T {
  const { rank, size } = peers.group;
  switch (op) {
    case "sum":
      return gradient;
    case "avg":
      return adapter.divide(gradient, size);
    case "min":
    case "max": {
      // Ranks that tie share the gradient equally.
      const share = adapter.constant(() => {
        const won = adapter.equal(x!, peers.allReduce(x!, { ...call, op }));
        return adapter.divide(won, peers.allReduce(won, call));
      });
      return adapter.multiply(gradient, share);
    }
    case "product": {
      // Dividing the result by `x` would fail on a zero, so multiply the other factors.
      const shapes = Array.from({ length: size }, () => adapter.shape(x!));
      const others = peers.allGather(x!, { ...call, shapes }).toSpliced(rank, 1);
      return others.reduce((product, factor) => adapter.multiply(product, factor), gradient);
    }
    default:
      return adapter.multiply(gradient, op.factor);
  }
}
