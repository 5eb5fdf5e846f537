// The arithmetic: floats are combined as doubles and integers as bigints, then stored once.
import { fromBfloat16, fromFloat16, toBfloat16, toFloat16 } from "@rankwise/core";

const plain = (Type, cast) => ({
  read: (buffer) => Array.from(new Type(buffer), cast),
  write: (values) => Type.from(values),
});

const narrow = (Type) => ({
  ...plain(Type, BigInt),
  write: (values) => Type.from(values, (value) => Number(BigInt.asIntN(32, value))),
});

const half = (from, write) => ({ read: (buffer) => [...from(new Uint16Array(buffer))], write });

const CODECS = {
  float16: half(fromFloat16, toFloat16),
  bfloat16: half(fromBfloat16, toBfloat16),
  float32: plain(Float32Array),
  float64: plain(Float64Array),
  bool: { ...narrow(Uint8Array), read: plain(Uint8Array, (byte) => (byte ? 1n : 0n)).read },
  int8: narrow(Int8Array),
  uint8: narrow(Uint8Array),
  int16: narrow(Int16Array),
  uint16: narrow(Uint16Array),
  int32: narrow(Int32Array),
  uint32: narrow(Uint32Array),
  int64: plain(BigInt64Array),
  uint64: plain(BigUint64Array),
};

const add = (a, b) => a + b;

const COMBINE = {
  sum: add,
  avg: add,
  premulSum: add,
  product: (a, b) => a * b,
  min: (a, b) => (b < a || Number.isNaN(b) ? b : a),
  max: (a, b) => (b > a || Number.isNaN(b) ? b : a),
  band: (a, b) => a & b,
  bor: (a, b) => a | b,
  bxor: (a, b) => a ^ b,
};

/** Combines a block of bytes from each rank. They go in rank order, so all ranks get the same bits. */
export function reduce({ dtype, op }, blocks, factors) {
  const { read, write } = CODECS[dtype];
  const combine = COMBINE[dtype === "bool" && op === "sum" ? "max" : op];
  const byRank = blocks.map((block, rank) => {
    const values = read(new Uint8Array(block).buffer);
    return op === "premulSum" ? values.map((value) => value * factors[rank]) : values;
  });
  const totals = byRank.reduce((left, right) => left.map((value, i) => combine(value, right[i])));
  const size = typeof totals[0] === "bigint" ? BigInt(blocks.length) : blocks.length;
  return new Uint8Array(write(op === "avg" ? totals.map((total) => total / size) : totals).buffer);
}
