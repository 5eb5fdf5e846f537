// The suite's input values and their reductions, in plain numbers and bigints.
import type { ReduceOpName } from "../../reduce-op.js";
import { DTYPE_BYTES, isFloat } from "../../tensor/dtype.js";
import type { DType, FloatDType } from "../../tensor/dtype.js";
import { fromBfloat16, fromFloat16, toBfloat16, toFloat16 } from "../../tensor/half.js";

export type Value = number | bigint;

/** Any TypedArray, with the few members that the suite uses. */
export interface Elements extends ArrayBufferView {
  [index: number]: Value;
  readonly length: number;
  set(source: Elements, offset?: number): void;
  slice(start?: number, end?: number): Elements;
  subarray(start?: number, end?: number): Elements;
}

const ARRAYS = {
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
} as unknown as Record<DType, new (source: number | ArrayBufferLike) => Elements>;

export const DTYPES = Object.keys(DTYPE_BYTES) as DType[];

export const FLOATS = DTYPES.filter(isFloat);

/** The gap between 1 and the next value. */
export const EPSILON = {
  float64: 2 ** -52,
  float32: 2 ** -23,
  float16: 2 ** -10,
  bfloat16: 2 ** -7,
};

export const elements = (dtype: DType, source: number | ArrayBufferLike): Elements =>
  new ARRAYS[dtype](source);

export function opsFor(dtype: DType): ReduceOpName[] {
  const common = ["sum", "product", "min", "max"] as const;
  if (isFloat(dtype)) return [...common, "avg", "premulSum"];
  return [...common, "band", "bor", "bxor", ...(dtype === "bool" ? [] : ["avg" as const])];
}

/** Floats are rounded, and integers wrap. */
export function encode(dtype: DType, values: readonly Value[]): Elements {
  if (dtype === "float16") return toFloat16(values as number[]) as Elements;
  if (dtype === "bfloat16") return toBfloat16(values as number[]) as Elements;
  const array = elements(dtype, values.length);
  const bits = 8 * DTYPE_BYTES[dtype];
  values.forEach((value, index) => {
    if (isFloat(dtype)) array[index] = value;
    else if (bits === 64) array[index] = BigInt(value);
    else array[index] = typeof value === "number" ? value : Number(BigInt.asIntN(bits, value));
  });
  return array;
}

export function decode(dtype: DType, array: Elements): Value[] {
  if (dtype === "float16") return [...fromFloat16(array as Uint16Array)];
  if (dtype === "bfloat16") return [...fromBfloat16(array as Uint16Array)];
  return Array.from(array);
}

/** 32 well-mixed bits that depend on every argument. */
export function hash(...keys: number[]): number {
  let state = 0x9e3779b9;
  for (const key of keys) {
    state = Math.imul(state ^ key, 0x85ebca6b);
    state = Math.imul(state ^ (state >>> 15), 0xc2b2ae35);
    state ^= state >>> 13;
  }
  return state >>> 0;
}

export interface Recipe {
  readonly dtype: DType;
  /** Absent if the values are only moved. */
  readonly op: ReduceOpName | undefined;
  readonly size: number;
  /** Keeps an integer sum from wrapping or going below zero. */
  readonly small: boolean;
  /** Half types accumulate in float32, so their partial sums need not fit them. */
  readonly wide: boolean;
}

/** Signed powers of two, which keep a `premulSum` exact. */
export const factorOf = (rank: number): number => [0.5, 2, -1][rank % 3]!;

// Every partial result fits the accumulator, so that any order of reduction gives the same bits.
function exactFloat({ dtype, op, size, wide }: Recipe, bits: number, rank: number, index: number) {
  const sign = bits & 1 ? -1 : 1;
  if (op === "product") {
    return sign * ((index + rank) % size < 3 ? [0.5, 2, 3, 1.5][(bits >>> 1) & 3]! : 1);
  }
  const exactIntegers = 2 / EPSILON[dtype as FloatDType];
  const terms = op === "premulSum" ? 4 * size : op === "sum" || op === "avg" ? size : 1;
  const headroom = wide && DTYPE_BYTES[dtype] === 2 ? 1 : terms;
  return (sign * (1 + ((bits >>> 1) % Math.max(Math.floor(exactIntegers / headroom), 1)))) / 4;
}

/** Element `index` of `rank`'s input. */
export function sample(recipe: Recipe, seed: number, rank: number, index: number): Value {
  const { dtype, op, size, small } = recipe;
  const bits = hash(seed, rank, index);
  if (isFloat(dtype)) return exactFloat(recipe, bits, rank, index);
  // With fair coins, an AND or OR over many ranks would nearly always give the same.
  if (dtype === "bool") return BigInt(Number(bits % (size + 1) === 0) ^ (hash(seed, index) & 1));
  if (small) return BigInt(bits % Math.ceil(127 / size));
  let value = (BigInt(hash(bits)) << 32n) | BigInt(bits);
  if (op === "product") value |= 1n;
  if (op === "band") value |= BigInt(hash(seed, index));
  if (op === "bor") value &= ~BigInt(hash(seed, index));
  const width = 8 * DTYPE_BYTES[dtype];
  return dtype.startsWith("u") ? BigInt.asUintN(width, value) : BigInt.asIntN(width, value);
}

function extremesOf(dtype: DType): [least: Value, greatest: Value] {
  if (isFloat(dtype)) return [-Infinity, Infinity];
  const count = dtype === "bool" ? 2n : 1n << BigInt(8 * DTYPE_BYTES[dtype]);
  const least = dtype.startsWith("int") ? -count / 2n : 0n;
  return [least, least + count - 1n];
}

function identityOf(dtype: DType, op: ReduceOpName): Value {
  const [least, greatest] = extremesOf(dtype);
  if (op === "min") return greatest;
  if (op === "max") return least;
  if (op === "band") return dtype === "bool" ? 1 : -1;
  return op === "product" ? 1 : 0;
}

/** The exact result for one element, given its value on each rank. */
export function reduceValues(dtype: DType, op: ReduceOpName, byRank: readonly Value[]): Value {
  if (byRank.length === 0) return identityOf(dtype, op);
  // The operators below mean the same for numbers and bigints.
  const values = byRank as number[];
  if (dtype === "bool" && op === "sum") op = "max";
  switch (op) {
    case "sum":
      return values.reduce((a, b) => a + b);
    case "avg": {
      const sum: Value = reduceValues(dtype, "sum", values);
      return typeof sum === "bigint" ? sum / BigInt(values.length) : sum / values.length;
    }
    case "premulSum":
      return values.reduce((sum, value, rank) => sum + factorOf(rank) * value, 0);
    case "product":
      return values.reduce((a, b) => a * b);
    case "min":
      return values.reduce((a, b) => (b < a ? b : a));
    case "max":
      return values.reduce((a, b) => (b > a ? b : a));
    case "band":
      return values.reduce((a, b) => a & b);
    case "bor":
      return values.reduce((a, b) => a | b);
    case "bxor":
      return values.reduce((a, b) => a ^ b);
  }
}

/** Long tensors repeat, which makes them cheap. A prime, so that no misplaced chunk lines up. */
const PERIOD = 131;

export function generate(dtype: DType, count: number, at: (index: number) => Value): Elements {
  const array = elements(dtype, count);
  const period = Array.from({ length: Math.min(count, PERIOD) }, (_, index) => at(index));
  array.set(encode(dtype, period));
  for (let done = PERIOD; done < count; done *= 2) {
    array.set(array.subarray(0, Math.min(done, count - done)), done);
  }
  return array;
}

export function concat(dtype: DType, parts: readonly Elements[]): Elements {
  const whole = elements(
    dtype,
    parts.reduce((count, part) => count + part.length, 0),
  );
  let next = 0;
  for (const part of parts) {
    whole.set(part, next);
    next += part.length;
  }
  return whole;
}
