// `tensor()`: a typed, possibly strided window on an array or on a device's memory.
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { DTYPE_BYTES, STORED_AS, dtypeOfArray } from "./dtype.js";
import type { ArrayByDType, DType, TypedArray } from "./dtype.js";
import { elementCount, extent, rowMajorStrides } from "./layout.js";

/** Contiguous elements in a device's memory. A backend brings its own class, such as `CudaTensor`. */
export interface DeviceTensor<D extends DType = DType> {
  /** The kind of device, as its backend lists it in `devices`. */
  readonly device: string;
  readonly dtype: D;
  readonly length: number;
  /** Of the first element; it tells which tensors overlap. */
  readonly address: bigint;
}

/** An order of work on a device. A backend brings its own class, such as `CudaStream`. */
export interface DeviceStream {
  /** The kind of device, as its backend lists it in `devices`. */
  readonly device: string;
}

export type Storage = TypedArray | DeviceTensor;

/** Anything that a call takes as a tensor of element type `D`. */
export type TensorLike<D extends DType = DType> = ArrayByDType[D] | Tensor<D> | DeviceTensor<D>;

/** The element type of a tensor argument. */
export type DTypeOf<T> = T extends { readonly dtype: infer D extends DType }
  ? D
  : { [D in DType]: T extends ArrayByDType[D] ? D : never }[DType];

/** The element types that storage of type `D` can be read as. */
type ReadableAs<D extends DType> =
  | D
  | {
      [K in keyof typeof STORED_AS]: (typeof STORED_AS)[K] extends D ? K : never;
    }[keyof typeof STORED_AS];

export interface TensorOptions<D extends DType = DType> {
  /** Defaults to the array's own type. */
  dtype?: D | undefined;
  /** Defaults to all the elements from `offset` on. */
  shape?: readonly number[] | undefined;
  /** In elements. Defaults to row-major. */
  strides?: readonly number[] | undefined;
  /** In elements. */
  offset?: number | undefined;
}

export function isDeviceTensor(value: unknown): value is DeviceTensor {
  const candidate = value as Partial<DeviceTensor> | null | undefined;
  return typeof candidate?.device === "string" && "address" in candidate;
}

export function dtypeOfStorage(data: unknown): DType | undefined {
  if (ArrayBuffer.isView(data)) return dtypeOfArray(data);
  return isDeviceTensor(data) ? data.dtype : undefined;
}

function checkDType(dtype: DType, stored: DType): void {
  if (!Object.hasOwn(DTYPE_BYTES, dtype)) {
    const known = Object.keys(DTYPE_BYTES).join(", ");
    throw invalidArgument(`dtype is ${show(dtype)}, which is not one of ${known}`);
  }
  const needed = (STORED_AS as Partial<Record<DType, DType>>)[dtype] ?? dtype;
  if (stored !== dtype && stored !== needed) {
    throw invalidArgument(
      `dtype ${dtype} needs an array of ${needed}, but this one holds ${stored}`,
    );
  }
}

/** Far above any real use: all but 53 axes of a non-empty view have length 1. */
const MAX_AXES = 65_536;

function integers(name: string, values: readonly number[], least: number): readonly number[] {
  if (Array.isArray(values) && values.length > MAX_AXES) {
    throw invalidArgument(
      `a tensor has at most ${MAX_AXES} axes, but got ${values.length} in ${name}`,
    );
  }
  // Copied first, because `every` skips an array's holes.
  const copy = Array.isArray(values) && [...(values as number[])];
  if (!copy || !copy.every((n) => Number.isSafeInteger(n) && n >= least)) {
    const kind = least === 0 ? "non-negative integers" : "integers";
    throw invalidArgument(`${name} must be an array of ${kind}, but is ${show(values)}`);
  }
  return Object.freeze(copy);
}

/** What `tensor()` returns. It shares its memory with `data`. */
export class Tensor<D extends DType = DType, S extends Storage = Storage> {
  readonly data: S;
  readonly dtype: D;
  readonly shape: readonly number[];
  readonly strides: readonly number[];
  readonly offset: number;
  /** The number of elements in the view. */
  readonly length: number;

  constructor(data: S, options: TensorOptions<D>) {
    const stored = dtypeOfStorage(data);
    if (!stored) {
      throw invalidArgument(
        `tensor() takes a TypedArray or a device tensor, but got ${show(data)}`,
      );
    }
    if (typeof options !== "object" || options === null || Array.isArray(options)) {
      throw invalidArgument(`tensor() takes options such as { shape }, but got ${show(options)}`);
    }
    const { dtype = stored as D, offset = 0, shape, strides, ...unknown } = options;
    for (const name in unknown) throw invalidArgument(`tensor() has no option "${name}"`);
    checkDType(dtype, stored);
    if (!Number.isSafeInteger(offset) || offset < 0 || offset > data.length) {
      throw invalidArgument(`offset must be from 0 to ${data.length}, but is ${show(offset)}`);
    }
    if (strides && !shape) throw invalidArgument("strides need a shape");

    this.data = data;
    this.dtype = dtype;
    this.offset = offset;
    this.shape = integers("shape", shape ?? [data.length - offset], 0);
    this.length = elementCount(this.shape);
    if (!Number.isSafeInteger(this.length * DTYPE_BYTES[dtype])) {
      throw invalidArgument(`shape ${show(shape)} has too many elements`);
    }
    this.strides = integers("strides", strides ?? rowMajorStrides(this.shape), -Infinity);
    this.#checkLayout();
    Object.freeze(this);
  }

  #checkLayout(): void {
    const { shape, strides, offset, length, data } = this;
    if (strides.length !== shape.length) {
      throw invalidArgument(`shape ${show(shape)} and strides ${show(strides)} differ in length`);
    }
    if (length === 0) return;
    const [low, end] = extent(this, offset);
    if (low < 0 || end > data.length) {
      throw invalidArgument(
        `shape ${show(shape)} with strides ${show(strides)} and offset ${offset} reaches ` +
          `element ${low < 0 ? low : end - 1}, outside an array of ${data.length}`,
      );
    }
  }
}

/** A view of `data` with a shape, strides and offset, or with an element type that JavaScript lacks. */
export function tensor<S extends Storage, D extends ReadableAs<DTypeOf<S>> = DTypeOf<S>>(
  data: S,
  options: TensorOptions<D> = {},
): Tensor<NoInfer<D>, S> {
  return new Tensor(data, options);
}
