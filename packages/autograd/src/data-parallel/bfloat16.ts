// float32 on the wire as bfloat16, which is its upper half: far quicker than a general conversion.
import { tensor, type TensorLike } from "@rankwise/core";
import type { Floats } from "./bucket.js";

const wordsOf = (floats: Floats) =>
  new Uint32Array(floats.buffer, floats.byteOffset, floats.length);

/** Converts float32 to bfloat16, rounding to nearest even. */
export function compress(
  floats: Floats,
  halves: Uint16Array = new Uint16Array(floats.length),
): Uint16Array {
  const words = wordsOf(floats);
  for (let i = 0; i < words.length; i++) {
    const word = words[i]!;
    const isNaN = (word & 0x7fffffff) > 0x7f800000;
    halves[i] = isNaN ? 0x7fc0 : (word + 0x7fff + ((word >>> 16) & 1)) >>> 16;
  }
  return halves;
}

export function expand(
  halves: Uint16Array,
  floats: Floats = new Float32Array(halves.length),
): Floats {
  const words = wordsOf(floats);
  for (let i = 0; i < words.length; i++) words[i] = halves[i]! << 16;
  return floats;
}

/** Tells a group that 16-bit words are bfloat16. */
export const onWire = (buffer: Floats | Uint16Array): TensorLike =>
  buffer instanceof Uint16Array ? tensor(buffer, { dtype: "bfloat16" }) : buffer;
