// Conversions between numbers and the bits of the two 16-bit float types.

interface Format {
  readonly fractionBits: number;
  readonly bias: number;
}

const FLOAT16: Format = { fractionBits: 10, bias: 15 };
const BFLOAT16: Format = { fractionBits: 7, bias: 127 };
const SIGN = 0x8000;

const scratch = new DataView(new ArrayBuffer(8));

/** Powers of two from 2^-POWER_BIAS up, because `**` is slow and not exact in every engine. */
const POWER_BIAS = 140;
const POWERS = Float64Array.from({ length: 2 * POWER_BIAS }, (_, index) => {
  scratch.setBigUint64(0, BigInt(index - POWER_BIAS + 1023) << 52n);
  return scratch.getFloat64(0);
});
const powerOfTwo = (exponent: number): number => POWERS[exponent + POWER_BIAS]!;

// Adding and removing this leaves no room for a fraction, so the hardware rounds to even.
const ROUNDER = Number.MAX_SAFE_INTEGER / 2 + 0.5;

// Converts straight from the double: going through float32 would round twice.
function encode(value: number, { fractionBits, bias }: Format): number {
  const infinity = (2 * bias + 1) << fractionBits;
  if (Number.isNaN(value)) return infinity | (1 << (fractionBits - 1));
  scratch.setFloat64(0, value);
  const high = scratch.getUint16(0);
  const exponent = Math.max(((high & ~SIGN) >> 4) - 1023, 1 - bias);
  if (exponent > bias) return (high & SIGN) | infinity;
  const significand = Math.abs(value) * powerOfTwo(fractionBits - exponent) + ROUNDER - ROUNDER;
  // The significand's leading 1, and any carry from rounding, land in the exponent's field.
  return (high & SIGN) | (((exponent + bias - 1) << fractionBits) + significand);
}

function decode(bits: number, { fractionBits, bias }: Format): number {
  const sign = bits & SIGN ? -1 : 1;
  const field = (bits & ~SIGN) >> fractionBits;
  const fraction = bits & ((1 << fractionBits) - 1);
  if (field === 2 * bias + 1) return fraction === 0 ? sign * Infinity : NaN;
  const significand = field === 0 ? fraction : fraction + (1 << fractionBits);
  return sign * significand * powerOfTwo(Math.max(field, 1) - bias - fractionBits);
}

function encodeAll(values: ArrayLike<number>, format: Format): Uint16Array {
  const bits = new Uint16Array(values.length);
  for (let i = 0; i < bits.length; i++) bits[i] = encode(values[i]!, format);
  return bits;
}

function decodeAll(bits: ArrayLike<number>, format: Format): Float32Array {
  const values = new Float32Array(bits.length);
  for (let i = 0; i < values.length; i++) values[i] = decode(bits[i]!, format);
  return values;
}

/** The float16 bits of each value, rounded to nearest, ties to even. */
export const toFloat16 = (values: ArrayLike<number>): Uint16Array => encodeAll(values, FLOAT16);
/** The exact values of float16 bits. */
export const fromFloat16 = (bits: Uint16Array): Float32Array => decodeAll(bits, FLOAT16);
/** The bfloat16 bits of each value, rounded to nearest, ties to even. */
export const toBfloat16 = (values: ArrayLike<number>): Uint16Array => encodeAll(values, BFLOAT16);
/** The exact values of bfloat16 bits. */
export const fromBfloat16 = (bits: Uint16Array): Float32Array => decodeAll(bits, BFLOAT16);
