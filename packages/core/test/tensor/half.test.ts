// The half conversions, on every bit pattern and at every point where rounding turns.
import { fromBfloat16, fromFloat16, toBfloat16, toFloat16 } from "@rankwise/core";
import { describe, expect, test } from "vitest";

const ALL_BITS = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);

const asFloat32 = (bits) => new Float32Array(Uint32Array.of(bits).buffer)[0];

/** float16's fields, moved into a float32 and rescaled by the difference of the biases. */
function float16Value(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  if ((bits & 0x7c00) === 0x7c00) return bits & 0x3ff ? NaN : sign * Infinity;
  return sign * asFloat32((bits & 0x7fff) << 13) * 2 ** 112;
}

/** The double next to a positive `value`, up or down. */
function neighbour(value, step) {
  const array = Float64Array.of(value);
  new BigInt64Array(array.buffer)[0] += step;
  return array[0];
}

const firstDifference = (actual, expected) =>
  expected.findIndex((value, index) => !Object.is(actual[index], value));

describe.each([
  { name: "float16", to: toFloat16, from: fromFloat16, valueOf: float16Value, infinity: 0x7c00 },
  {
    name: "bfloat16",
    to: toBfloat16,
    from: fromBfloat16,
    valueOf: (bits) => asFloat32(bits << 16),
    infinity: 0x7f80,
  },
])("$name", ({ to, from, valueOf, infinity }) => {
  const values = Array.from(ALL_BITS, valueOf);

  test("every bit pattern decodes exactly, and encodes back", () => {
    expect(firstDifference(from(ALL_BITS), values)).toBe(-1);
    expect(firstDifference(from(to(values)), values)).toBe(-1);
  });

  test("each midpoint goes to the even side, and the doubles beside it to the nearer", () => {
    const inputs = [];
    const expected = [];
    for (let low = 0; low < infinity; low++) {
      const gap =
        low + 1 < infinity ? values[low + 1] - values[low] : values[low] - values[low - 1];
      const middle = values[low] + gap / 2;
      const near = [neighbour(middle, -1n), middle, neighbour(middle, 1n)];
      const bits = [low, low + (low & 1), low + 1];
      inputs.push(...near, ...near.map((value) => -value));
      expected.push(...bits, ...bits.map((positive) => positive | 0x8000));
    }
    expect(firstDifference(to(inputs), expected)).toBe(-1);
  });

  test("values out of range become zero or infinity, with their sign", () => {
    expect([...to([Number.MIN_VALUE, -1e-300, 1e300, -Number.MAX_VALUE])]).toEqual([
      0,
      0x8000,
      infinity,
      0x8000 | infinity,
    ]);
  });
});
