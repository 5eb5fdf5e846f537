// What a backend tells the conformance suite about itself.
import type { Method } from "../../backend/operation.js";
import type { InitOptions } from "../../init.js";
import type { ReduceOpName } from "../../reduce-op.js";
import type { DType, TypedArray } from "../../tensor/dtype.js";
import type { DeviceTensor } from "../../tensor/tensor.js";

/** Moves the suite's tensors to a device and back. */
export interface DeviceHooks<T extends DeviceTensor = DeviceTensor> {
  /** A copy of `data` on the device. Half types come as a `Uint16Array`, `bool` as a `Uint8Array`. */
  upload(data: TypedArray, dtype: DType): T | Promise<T>;
  /** A copy of all its bytes, in an array of any type. */
  download(tensor: T): ArrayBufferView | Promise<ArrayBufferView>;
  /** Called once for each uploaded tensor, after its download. */
  free?(tensor: T): void | Promise<void>;
}

/** What a call that the suite is about to make asks of the backend. */
export interface Demand {
  /** As the backend sees it: the async name even for a Sync call, and `scanExclusive`. */
  readonly method: Method;
  /** Absent where there is no tensor. */
  readonly dtype?: DType | undefined;
  /** Absent where nothing is reduced. */
  readonly op?: ReduceOpName | undefined;
  /** A tensor's elements are not contiguous. */
  readonly strided?: boolean | undefined;
  /** A tag other than 0. */
  readonly tagged?: boolean | undefined;
  /** A receive from `"any"`. */
  readonly anySource?: boolean | undefined;
}

/**
 * A rule that a backend does not keep. The suite then checks a weaker one, or none.
 * - `halfAccumulation`: half types are rounded at every step.
 * - `floatAvg`: a float `avg` is not the sum divided once, and may be a few roundings off.
 * - `integerAvg`: an integer `avg` is right only if the sum is not negative and does not wrap.
 * - `nan`: `min` and `max` may drop a NaN.
 * - `sumOrder`: the order of a float sum may change from call to call.
 * - `eagerSend`: even a small send waits for its receive.
 * - `overtaking`: calls run strictly one after another, so a send or receive that waits holds up
 *   later ones and collectives, unless they are in one batch.
 */
export type Departure =
  | "halfAccumulation"
  | "floatAvg"
  | "integerAvg"
  | "nan"
  | "sumOrder"
  | "eagerSend"
  | "overtaking";

/** With nothing set, tensors are on the host and every rule holds. */
export interface BackendProfile {
  /** Puts the suite's tensors on a device. */
  device?: DeviceHooks | undefined;
  /**
   * Calls for which it is true must fail with `ERR_DIST_UNSUPPORTED` and leave the group usable. It
   * need not name a method newer than version 0.1.0 that the backend's capabilities leave out.
   */
  refuses?: ((demand: Demand) => boolean) | undefined;
  /** The rules that the backend does not keep. */
  departures?: readonly Departure[] | undefined;
}

/** Makes a rank's backend, and its profile, for one failure case. `args` are the suite's option. */
export type BackendFactory<Args = unknown> = (settings: {
  heartbeatTimeoutMs: number;
  args: Args;
}) => BackendProfile & Pick<InitOptions, "backend">;
