// The options that calls take, and the checks that they all share.
import { invalidArgument } from "../errors.js";
import type { ReduceOp } from "../reduce-op.js";
import { show } from "../show.js";
import type { DType } from "../tensor/dtype.js";

export interface CallOptions {
  /** Defaults to the group's. */
  timeoutMs?: number | undefined;
  /** Aborting it while the call is pending fails the group. */
  signal?: AbortSignal | undefined;
  /** Must agree across ranks. It appears in errors and traces. */
  label?: string | undefined;
}

export interface ReduceOptions<D extends DType = DType> extends CallOptions {
  /** Defaults to `"sum"`. */
  op?: ReduceOp<D> | undefined;
}

export interface SplitsOptions extends CallOptions {
  /** Elements to receive from each rank. Defaults to equal parts. */
  outputSplits?: readonly number[] | undefined;
  /** Elements to send to each rank. Defaults to equal parts. */
  inputSplits?: readonly number[] | undefined;
}

export interface TagOptions extends CallOptions {
  /** From 0, the default, to 2^31 - 1. */
  tag?: number | undefined;
}

/** A blocking call cannot see a signal fire. */
export type Blocking<Options> = Options & { signal?: undefined };

export type AnyOptions = ReduceOptions & SplitsOptions & TagOptions;

const MAX_LABEL_LENGTH = 256;

export function checkTimeout(timeoutMs: unknown): void {
  if (typeof timeoutMs !== "number" || !(timeoutMs > 0)) {
    throw invalidArgument(`timeoutMs must be a number above 0, but is ${show(timeoutMs)}`);
  }
}

function checkLabel(label: unknown): void {
  if (typeof label !== "string" || label.length > MAX_LABEL_LENGTH) {
    throw invalidArgument(
      `label must be a string of at most ${MAX_LABEL_LENGTH} characters, but is ${show(label)}`,
    );
  }
}

function checkSignal(signal: unknown, blocking: boolean): void {
  if (blocking) throw invalidArgument("a Sync call takes no signal: use timeoutMs instead");
  if (!(signal instanceof AbortSignal)) {
    throw invalidArgument(`signal must be an AbortSignal, but is ${show(signal)}`);
  }
}

/** A misspelt option is refused, because ignoring one such as `op` would give wrong data. */
export function checkOptions(options: AnyOptions, blocking: boolean): void {
  if (typeof options !== "object" || options === null) {
    throw invalidArgument(`the options must be an object, but are ${show(options)}`);
  }
  for (const name in options) {
    switch (name) {
      case "op":
      case "tag":
      case "label":
      case "signal":
      case "timeoutMs":
      case "inputSplits":
      case "outputSplits":
        continue;
      default:
        throw invalidArgument(`there is no option "${name}" (got ${show(options)})`);
    }
  }
  if (options.timeoutMs !== undefined) checkTimeout(options.timeoutMs);
  if (options.label !== undefined) checkLabel(options.label);
  if (options.signal !== undefined) checkSignal(options.signal, blocking);
}
