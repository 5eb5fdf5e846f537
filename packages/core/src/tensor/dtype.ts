// Element types, and the JavaScript arrays that hold each.

/** Bytes per element. */
export const DTYPE_BYTES = {
  float32: 4,
  float64: 8,
  float16: 2,
  bfloat16: 2,
  int8: 1,
  uint8: 1,
  int16: 2,
  uint16: 2,
  int32: 4,
  uint32: 4,
  int64: 8,
  uint64: 8,
  bool: 1,
} as const;

export type DType = keyof typeof DTYPE_BYTES;
export type FloatDType = "float32" | "float64" | "float16" | "bfloat16";
export type IntegerDType = Exclude<DType, FloatDType | "bool">;

/** `Float16Array`, described by shape because older runtimes and type libraries lack it. */
interface Float16ArrayLike extends ArrayBufferView {
  readonly [Symbol.toStringTag]: "Float16Array";
  readonly length: number;
}

/** The arrays whose elements are of each type as they stand, with no `tensor()` around them. */
export interface ArrayByDType {
  float32: Float32Array;
  float64: Float64Array;
  float16: Float16ArrayLike;
  bfloat16: never;
  int8: Int8Array;
  uint8: Uint8Array | Uint8ClampedArray;
  int16: Int16Array;
  uint16: Uint16Array;
  int32: Int32Array;
  uint32: Uint32Array;
  int64: BigInt64Array;
  uint64: BigUint64Array;
  bool: never;
}

export type TypedArray = ArrayByDType[DType];

export type IntegerArray = ArrayByDType[IntegerDType];

/** The types that JavaScript lacks, by the type of the array that stores their bits. */
export const STORED_AS = { float16: "uint16", bfloat16: "uint16", bool: "uint8" } as const;

// Reading a property of arrays of many kinds takes V8's slowest lookup. Calling its getter does not.
const getterOf = (name: PropertyKey): unknown =>
  // oxlint-disable-next-line typescript/unbound-method -- it is called with an array as `this`
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), name)!.get;
const getTag = getterOf(Symbol.toStringTag) as (this: unknown) => string | undefined;
const getLength = getterOf("length") as (this: TypedArray) => number;

export const lengthOf = (array: TypedArray): number => getLength.call(array);

/** The dtype of a TypedArray, or else nothing. It goes by tag, so other realms' arrays count too. */
export function dtypeOfArray(value: unknown): DType | undefined {
  switch (getTag.call(value)) {
    case "Float32Array":
      return "float32";
    case "Float64Array":
      return "float64";
    case "Int32Array":
      return "int32";
    case "Uint8Array":
    case "Uint8ClampedArray":
      return "uint8";
    case "Int8Array":
      return "int8";
    case "Int16Array":
      return "int16";
    case "Uint16Array":
      return "uint16";
    case "Uint32Array":
      return "uint32";
    case "BigInt64Array":
      return "int64";
    case "BigUint64Array":
      return "uint64";
    case "Float16Array":
      return "float16";
    default:
      return undefined;
  }
}

export function isFloat(dtype: DType): dtype is FloatDType {
  return dtype === "float32" || dtype === "float64" || dtype === "float16" || dtype === "bfloat16";
}

export const isInteger = (dtype: DType | undefined): dtype is IntegerDType =>
  dtype !== undefined && dtype !== "bool" && !isFloat(dtype);
