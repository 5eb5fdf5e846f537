// The options of differentiable collectives.
import type { FloatDType, ReduceOp, TypedArray } from "@rankwise/core";
import type { Shape } from "../adapter.js";

export interface CollectiveOptions {
  /** For the call and for its backward. Defaults to the group's. */
  timeoutMs?: number | undefined;
  /** Must agree across ranks. It appears in errors and traces. */
  label?: string | undefined;
}

export interface ReductionOptions extends CollectiveOptions {
  /** Defaults to `"sum"`. */
  op?: ReduceOp<FloatDType> | undefined;
}

export interface AxisOptions extends CollectiveOptions {
  /** Defaults to 0. A negative one counts from the end. */
  axis?: number | undefined;
}

export interface ShapesOptions extends CollectiveOptions {
  /** What to expect from each rank. If every rank passes it, they need not exchange shapes first. */
  shapes?: readonly Shape[] | undefined;
}

export interface RowSplitsOptions extends CollectiveOptions {
  /** Rows to send to each rank. Defaults to equal parts. */
  inputSplits?: readonly number[] | TypedArray | undefined;
  /** Rows to receive from each rank. With `inputSplits` alone, the ranks first tell each other. */
  outputSplits?: readonly number[] | TypedArray | undefined;
}

export interface MessageOptions extends CollectiveOptions {
  /** The gradient comes back under the same tag. */
  tag?: number | undefined;
}

const MAX_LABEL_LENGTH = 256;

/** Labels a backward call, so that meeting another rank's forward call is a mismatch, not wrong data. */
export function backwardOptions({ timeoutMs, label }: CollectiveOptions): CollectiveOptions {
  const name = label === undefined ? "backward" : `backward of ${label}`;
  return { timeoutMs, label: name.slice(0, MAX_LABEL_LENGTH) };
}
