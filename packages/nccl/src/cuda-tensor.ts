// `CudaTensor`: contiguous elements in a GPU's memory.
import { inspect } from "node:util";
import { tensor } from "@rankwise/core";
import type { DeviceTensor, DType, DTypeOf, TypedArray } from "@rankwise/core";
import { DTYPE_BYTES } from "@rankwise/core/backend";
import { invalidArgument } from "./errors.js";
import { checkDeviceExists, checkDeviceIndex, defaultDevice, withDriver } from "./libraries.js";
import { native } from "./native.js";
import type { Memory } from "./native.js";

const HOST_ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
} as const;

/** The array that holds elements of type `D` on the host. */
export type HostArray<D extends DType> = (typeof HOST_ARRAYS)[D]["prototype"];

export interface DeviceOptions {
  /** The GPU's index. Defaults to `LOCAL_RANK`, or else 0. */
  device?: number | undefined;
}

export interface WrapOptions<D extends DType> {
  /** A device pointer. */
  address: bigint;
  dtype: D;
  length: number;
  /**
   * The `cudaStream_t` on which the other library works on it, `0n` being the default stream. Each
   * call then waits for what is on that stream when the call is made.
   */
  stream?: bigint | undefined;
  /** Kept from garbage collection for as long as the tensor, or a call or kernel on it, lives. */
  owner?: unknown;
}

/** What a tensor and its slices share. */
export interface Allocation extends Memory {
  readonly owner?: unknown;
  disposed?: true;
}

function checkShape(dtype: DType, length: number): number {
  if (!Object.hasOwn(DTYPE_BYTES, dtype)) {
    const known = Object.keys(DTYPE_BYTES).join(", ");
    throw invalidArgument(`dtype is ${inspect(dtype)}, which is not one of ${known}`);
  }
  if (!Number.isInteger(length) || length < 0 || !Number.isSafeInteger(length * 8)) {
    throw invalidArgument(`length must be a non-negative integer, but is ${inspect(length)}`);
  }
  return length * DTYPE_BYTES[dtype];
}

export function checkPointer(name: string, value: unknown): void {
  if (typeof value !== "bigint" || BigInt.asUintN(64, value) !== value) {
    throw invalidArgument(`${name} must be a pointer as a bigint, but is ${inspect(value)}`);
  }
}

/** The type that `array` is read as, which core checks against the array's own. */
function dtypeOf(array: TypedArray, dtype: DType | undefined): DType {
  if (!ArrayBuffer.isView(array)) {
    throw invalidArgument(`expected a TypedArray, but got ${inspect(array, { depth: 0 })}`);
  }
  return tensor(array, { dtype }).dtype;
}

/** Runs a step on the GPU that the options name. */
export function onDevice<T>({ device }: DeviceOptions, step: (index: number) => T): T {
  const index = device ?? defaultDevice();
  checkDeviceIndex(index);
  return withDriver((devices) => {
    checkDeviceExists(index, devices);
    return step(index);
  });
}

const allocate = (bytes: number, zeroed: boolean, options: DeviceOptions): Memory =>
  onDevice(options, (index) => native().allocate(index, bytes, zeroed));

/** Where a tensor's elements are, for this package's own use. It refuses a disposed tensor. */
export let locate: (tensor: CudaTensor) => { memory: Allocation; byteOffset: number };

/** Contiguous elements in a GPU's memory, which calls take like a TypedArray. */
export class CudaTensor<D extends DType = DType> implements DeviceTensor<D>, Disposable {
  readonly device = "cuda";
  readonly deviceIndex: number;
  readonly dtype: D;
  readonly length: number;
  /** The device pointer to the first element. */
  readonly address: bigint;
  readonly #allocation: Allocation;
  readonly #byteOffset: number;
  readonly #isSlice: boolean;
  #disposed = false;

  static {
    locate = (tensor) => {
      if (tensor.disposed) throw invalidArgument("the CudaTensor has been disposed of");
      return { memory: tensor.#allocation, byteOffset: tensor.#byteOffset };
    };
  }

  private constructor(allocation: Allocation, dtype: D, length: number, sliceOffset?: number) {
    this.#allocation = allocation;
    this.#byteOffset = sliceOffset ?? 0;
    this.#isSlice = sliceOffset !== undefined;
    this.deviceIndex = allocation.deviceIndex;
    this.dtype = dtype;
    this.length = length;
    this.address = allocation.address + BigInt(this.#byteOffset);
    Object.freeze(this);
  }

  /** Allocates `length` elements that are zero. */
  static zeros<D extends DType>(
    dtype: D,
    length: number,
    options: DeviceOptions = {},
  ): CudaTensor<D> {
    return new CudaTensor(allocate(checkShape(dtype, length), true, options), dtype, length);
  }

  /** A copy of `array` on a GPU. `dtype` is for the types that JavaScript lacks. */
  static from<A extends TypedArray, D extends DType = DTypeOf<A>>(
    array: A,
    options: DeviceOptions & { dtype?: D | undefined } = {},
  ): CudaTensor<NoInfer<D>> {
    const dtype = dtypeOf(array, options.dtype) as D;
    const result = new CudaTensor(allocate(array.byteLength, false, options), dtype, array.length);
    result.upload(array);
    return result;
  }

  /** Another library's memory, with no copy. It stays that library's to free. */
  static wrap<D extends DType>(options: WrapOptions<D>): CudaTensor<D> {
    const { address, dtype, length, stream, owner } = options ?? {};
    const bytes = checkShape(dtype, length);
    checkPointer("address", address);
    if (stream !== undefined) checkPointer("stream", stream);
    const refusal = (why: string) =>
      invalidArgument(`${length} ${dtype} at 0x${address.toString(16)} cannot be wrapped: ${why}`);
    if (address % BigInt(DTYPE_BYTES[dtype]) !== 0n) throw refusal("it is not aligned");
    const memory = withDriver(() => {
      try {
        return native().wrap(address, bytes, stream);
      } catch (error) {
        throw error instanceof RangeError ? refusal(error.message) : error;
      }
    });
    return new CudaTensor({ ...memory, owner }, dtype, length);
  }

  /** The size of the elements, in bytes. */
  get byteLength(): number {
    return this.length * DTYPE_BYTES[this.dtype];
  }

  /** Whether this tensor, or the one that owns its memory, has been disposed of. */
  get disposed(): boolean {
    return this.#disposed || this.#allocation.disposed === true;
  }

  /** Overwrites the tensor with an array of the same length, and blocks until that is done. */
  upload(source: TypedArray): void {
    this.#copy("upload", source);
  }

  /** Copies the tensor to the host, into `target` if given, and blocks until that is done. */
  download(): HostArray<D>;
  /** As above, into `target`, which it returns. */
  download<A extends TypedArray>(target: A): A;
  download(target: TypedArray = new HOST_ARRAYS[this.dtype](this.length)): TypedArray {
    this.#copy("download", target);
    return target;
  }

  /** Elements `start` to `end` of the same memory. Negative positions count from the end. */
  slice(start = 0, end = this.length): CudaTensor<D> {
    const { byteOffset } = locate(this);
    const [first, last] = [start, end].map((at) => (at < 0 ? at + this.length : at)) as [
      number,
      number,
    ];
    const isInside = 0 <= first && first <= last && last <= this.length;
    if (!Number.isInteger(start) || !Number.isInteger(end) || !isInside) {
      throw invalidArgument(
        `slice(${inspect(start)}, ${inspect(end)}) is not a range within ${this.length} elements`,
      );
    }
    const offset = byteOffset + first * DTYPE_BYTES[this.dtype];
    return new CudaTensor(this.#allocation, this.dtype, last - first, offset);
  }

  /**
   * Ends this tensor and its slices, and gives up the memory once no call or kernel uses it. On a slice it ends
   * that slice alone. Garbage collection does the same, only later.
   */
  dispose(): void {
    this.#disposed = true;
    if (this.#isSlice) return;
    this.#allocation.disposed = true;
    native().dispose(this.#allocation.handle);
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #copy(direction: "upload" | "download", array: TypedArray): void {
    const { memory, byteOffset } = locate(this);
    dtypeOf(array, this.dtype);
    if (array.length !== this.length) {
      throw invalidArgument(
        `the array has ${array.length} elements, but the tensor has ${this.length}`,
      );
    }
    if (this.length === 0) return;
    withDriver(() => native()[direction](memory.handle, byteOffset, array, this.byteLength));
  }
}
