// The options that calls take, and the checks that they all share.
import { invalidArgument } from "../errors.js";
import type { ReduceOp } from "../reduce-op.js";
import { show } from "../show.js";
import type { DType, IntegerArray } from "../tensor/dtype.js";
import type { DeviceStream } from "../tensor/tensor.js";
import type { OptionWarnings } from "./warnings.js";

export interface CallOptions {
  /** Defaults to the group's. */
  timeoutMs?: number | undefined;
  /** Aborting it while the call is pending fails the group. */
  signal?: AbortSignal | undefined;
  /** Must agree across ranks. It appears in errors and traces. */
  label?: string | undefined;
  /**
   * For tensors on a device. The call runs after the stream's earlier work and before its later
   * work. Its Promise still means that it is done.
   */
  stream?: DeviceStream | undefined;
}

export interface ReduceOptions<D extends DType = DType> extends CallOptions {
  /** Defaults to `"sum"`. */
  op?: ReduceOp<D> | undefined;
}

export interface ScanOptions<D extends DType = DType> extends ReduceOptions<D> {
  /** Leaves this rank's own elements out. Rank 0 then gets the op's identity. */
  exclusive?: boolean | undefined;
}

export interface WithIndexOptions extends CallOptions {
  op: "min" | "max";
}

export interface SplitsOptions extends CallOptions {
  /** Elements to receive from each rank. Defaults to equal parts. */
  outputSplits?: readonly number[] | IntegerArray | undefined;
  /** Elements to send to each rank. Defaults to equal parts. */
  inputSplits?: readonly number[] | IntegerArray | undefined;
}

export interface TagOptions extends CallOptions {
  /** From 0, the default, to 2^31 - 1. */
  tag?: number | undefined;
}

export interface MessagesOptions {
  /** Any unless given. */
  tag?: number | "any" | undefined;
  /** Aborting it ends the iteration, and leaves the group usable. */
  signal?: AbortSignal | undefined;
}

export interface ProbeOptions {
  /** 0 unless given. */
  tag?: number | "any" | undefined;
  /** How long to wait before giving up: the group's timeout unless given. 0 only looks. */
  timeoutMs?: number | undefined;
  /** Aborting it gives up. */
  signal?: AbortSignal | undefined;
}

/** A blocking call cannot see a signal fire. */
export type Blocking<Options> = Options & { signal?: undefined };

export type AnyOptions = ScanOptions & SplitsOptions & ProbeOptions;

/** An option that only some methods take. With `timeoutMs`, a method takes one of 0 too. */
export type OwnOption = Exclude<keyof AnyOptions, keyof CallOptions> | "timeoutMs";

/** Version 0.1.0 took these on any method, so this list never grows. */
const TOLERATED_OPTIONS: readonly string[] = [
  "op",
  "tag",
  "inputSplits",
  "outputSplits",
] satisfies OwnOption[];

const MAX_LABEL_LENGTH = 256;
const LABEL = `a string of at most ${MAX_LABEL_LENGTH} characters`;

function refuse(name: string, kind: string, value: unknown): never {
  throw invalidArgument(`${name} must be ${kind}, but is ${show(value)}`);
}

export function checkIsObject(options: unknown): void {
  if (typeof options !== "object" || options === null) {
    throw invalidArgument(`the options must be an object, but are ${show(options)}`);
  }
}

export function checkTimeout(timeoutMs: unknown, mayBeZero = false): number {
  if (typeof timeoutMs !== "number" || !(mayBeZero ? timeoutMs >= 0 : timeoutMs > 0))
    refuse("timeoutMs", mayBeZero ? "a number of at least 0" : "a number above 0", timeoutMs);
  return timeoutMs;
}

function checkLabel(label: unknown): string {
  if (typeof label !== "string" || label.length > MAX_LABEL_LENGTH) refuse("label", LABEL, label);
  return label;
}

export function checkSignal(signal: unknown, blocking: boolean): AbortSignal {
  if (blocking) throw invalidArgument("a Sync call takes no signal: use timeoutMs instead");
  if (!(signal instanceof AbortSignal)) refuse("signal", "an AbortSignal", signal);
  return signal;
}

function checkStream(stream: DeviceStream): DeviceStream {
  if (typeof stream?.device !== "string" || "address" in stream)
    refuse("stream", "a device's stream, such as a CudaStream", stream);
  return stream;
}

/** What `applyOptions` reads and fills in. */
export interface Settings {
  readonly method: string;
  readonly blocking: boolean;
  readonly warnings: OptionWarnings;
  label: string;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Left out for a method that can take none. */
  stream?: DeviceStream | undefined;
  /** Set only for a method that reduces. */
  op?: ReduceOp | undefined;
  /** As the caller gave them, for the method to read and check its own. */
  options?: AnyOptions | undefined;
}

/**
 * A misspelt option is refused, because ignoring one such as `op` would give wrong data. One that
 * belongs to another method gets a warning.
 */
function rejectOrWarn(settings: Settings, options: AnyOptions, name: string): void {
  if (!TOLERATED_OPTIONS.includes(name)) {
    throw invalidArgument(`there is no option "${name}" (got ${show(options)})`);
  }
  if (options[name as OwnOption] !== undefined) settings.warnings.ignored(settings.method, name);
}

export function applyOptions(
  settings: Settings,
  options: AnyOptions,
  own: readonly string[],
): void {
  checkIsObject(options);
  const { timeoutMs, label, signal, stream, op } = options;
  if (op !== undefined && own.includes("op")) settings.op = op;
  for (const name in options) {
    if (name === "label" || name === "timeoutMs" || name === "signal") continue;
    if (name === "stream" && "stream" in settings) continue;
    if (name === "op" && settings.op !== undefined) continue;
    if (!own.includes(name)) rejectOrWarn(settings, options, name);
  }
  if (timeoutMs !== undefined)
    settings.timeoutMs = checkTimeout(timeoutMs, own.includes("timeoutMs"));
  if (label !== undefined) settings.label = checkLabel(label);
  if (signal !== undefined) settings.signal = checkSignal(signal, settings.blocking);
  if (stream !== undefined) settings.stream = checkStream(stream);
  settings.options = options;
}
