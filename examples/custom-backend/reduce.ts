// The arithmetic: floats are combined as doubles and integers as bigints, then stored once.
import { fromBfloat16, fromFloat16, toBfloat16, toFloat16 } from "@rankwise/core";
import type { DType } from "@rankwise/core";
import type { Collective, ReduceOpName } from "@rankwise/core/backend";

/** One rank's contribution to a reduction. */
export interface Operand {
  bytes: Uint8Array;
  /** What `premulSum` multiplies it by. */
  factor: number;
}

type Reducer = (op: ReduceOpName, operands: Operand[]) => ArrayBufferView;
type Decode<T> = (buffer: ArrayBuffer) => Iterable<T>;
type Encode<T> = (values: T[]) => ArrayBufferView;

function combineFloats(op: ReduceOpName, a: number, b: number): number {
  if (op === "sum" || op === "avg" || op === "premulSum") return a + b;
  if (op === "product") return a * b;
  if (op === "min") return b < a || Number.isNaN(b) ? b : a;
  if (op === "max") return b > a || Number.isNaN(b) ? b : a;
  throw new TypeError(`${op} does not apply to floats`);
}

function combineIntegers(op: ReduceOpName, a: bigint, b: bigint): bigint {
  if (op === "sum" || op === "avg") return a + b;
  if (op === "product") return a * b;
  if (op === "min") return b < a ? b : a;
  if (op === "max") return b > a ? b : a;
  if (op === "band") return a & b;
  if (op === "bor") return a | b;
  if (op === "bxor") return a ^ b;
  throw new TypeError(`${op} does not apply to integers`);
}

/** A copy of the bytes, because a TypedArray of wider elements must be aligned. */
const aligned = (bytes: Uint8Array): ArrayBuffer => new Uint8Array(bytes).buffer;

/** Combines the ranks' values in rank order, so that every rank gets the same bits. */
const elementwise = <T>(byRank: T[][], combine: (a: T, b: T) => T): T[] =>
  byRank.reduce((left, right) => left.map((value, i) => combine(value, right[i])));

function floats(decode: Decode<number>, encode: Encode<number>): Reducer {
  return (op, operands) => {
    const byRank = operands.map(({ bytes, factor }) =>
      Array.from(decode(aligned(bytes)), (value) => value * factor),
    );
    const totals = elementwise(byRank, (a, b) => combineFloats(op, a, b));
    return encode(op === "avg" ? totals.map((total) => total / operands.length) : totals);
  };
}

function integers(decode: Decode<number | bigint>, encode: Encode<bigint>): Reducer {
  return (op, operands) => {
    const byRank = operands.map(({ bytes }) => Array.from(decode(aligned(bytes)), BigInt));
    const totals = elementwise(byRank, (a, b) => combineIntegers(op, a, b));
    return encode(op === "avg" ? totals.map((total) => total / BigInt(operands.length)) : totals);
  };
}

/** A TypedArray's constructor. */
type ArrayOf<T> = new (source: ArrayBuffer | T[]) => ArrayBufferView & Iterable<T>;

function decodeAs<T>(Type: ArrayOf<T>): Decode<T> {
  return (buffer) => new Type(buffer);
}

function encodeAs<T>(Type: ArrayOf<T>): Encode<T> {
  return (values) => new Type(values);
}

/** Keeps the low 32 bits, which a conversion straight to a double would round away. */
function wrapAs(Type: ArrayOf<number>): Encode<bigint> {
  return (values) => new Type(values.map((value) => Number(BigInt.asIntN(32, value))));
}

const REDUCERS: Record<DType, Reducer> = {
  float16: floats((buffer) => fromFloat16(new Uint16Array(buffer)), toFloat16),
  bfloat16: floats((buffer) => fromBfloat16(new Uint16Array(buffer)), toBfloat16),
  float32: floats(decodeAs(Float32Array), encodeAs(Float32Array)),
  float64: floats(decodeAs(Float64Array), encodeAs(Float64Array)),
  bool: integers((buffer) => new Uint8Array(buffer).map(Math.sign), wrapAs(Uint8Array)),
  int8: integers(decodeAs(Int8Array), wrapAs(Int8Array)),
  uint8: integers(decodeAs(Uint8Array), wrapAs(Uint8Array)),
  int16: integers(decodeAs(Int16Array), wrapAs(Int16Array)),
  uint16: integers(decodeAs(Uint16Array), wrapAs(Uint16Array)),
  int32: integers(decodeAs(Int32Array), wrapAs(Int32Array)),
  uint32: integers(decodeAs(Uint32Array), wrapAs(Uint32Array)),
  int64: integers(decodeAs(BigInt64Array), encodeAs(BigInt64Array)),
  uint64: integers(decodeAs(BigUint64Array), encodeAs(BigUint64Array)),
};

/** Reduces one operand per rank to the bytes of the result. */
export function reduce({ dtype, op }: Collective, operands: Operand[]): Uint8Array {
  // The sum of bools is their logical or.
  const result = REDUCERS[dtype](dtype === "bool" && op === "sum" ? "max" : op, operands);
  return new Uint8Array(result.buffer);
}
