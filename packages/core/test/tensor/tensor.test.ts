// `tensor()`: its defaults, what it refuses, and the elements that a view stands for.
import { runInNewContext } from "node:vm";
import { tensor } from "../../lib/index.js";
import { pack, unpack } from "../../lib/backend/index.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { viewOf } from "../../lib/tensor/view.js";
import { positionsOf, windows } from "./windows.js";

const six = new Float32Array(6);

test("by default it is the rest of the array, in row-major order", () => {
  expect(tensor(six)).toMatchObject({ dtype: "float32", shape: [6], strides: [1], length: 6 });
  expect(tensor(six).data).toBe(six);
  expect(tensor(six, { offset: 2 })).toMatchObject({ shape: [4], offset: 2 });
  expect(tensor(six, { offset: 6 }).length).toBe(0);
  expect(tensor(six, { shape: [1, 2, 3] }).strides).toEqual([6, 3, 1]);
  expect(tensor(six, { shape: [] }).length).toBe(1);
});

test.each([
  [new Float64Array(1), "float64"],
  [new Int8Array(1), "int8"],
  [Buffer.alloc(1), "uint8"],
  [new Uint8ClampedArray(1), "uint8"],
  [new Int16Array(1), "int16"],
  [new Uint16Array(1), "uint16"],
  [new Uint32Array(1), "uint32"],
  [new BigInt64Array(1), "int64"],
  [new BigUint64Array(1), "uint64"],
  [runInNewContext("new Int32Array(1)"), "int32"],
])("%o holds %s", (array, dtype) => {
  expect(tensor(array).dtype).toBe(dtype);
});

test("it cannot be changed after its bounds were checked", () => {
  const shape = [2];
  const view = tensor(six, { shape });
  shape[0] = 100;
  expect(view.shape).toEqual([2]);
  expect(() => (view.offset = 100)).toThrow(TypeError);
  expect(() => (view.strides[0] = 100)).toThrow(TypeError);
});

test.each([
  [[1, 2], {}, "takes a TypedArray or a device tensor, but got [ 1, 2 ]"],
  [new DataView(six.buffer), {}, "takes a TypedArray"],
  [six, [2, 3], "takes options such as { shape }"],
  [six, { stride: [1] }, 'has no option "stride"'],
  [six, { dtype: "toString" }, "dtype is 'toString', which is not one of float32,"],
  [six, { dtype: "int32" }, "dtype int32 needs an array of int32, but this one holds float32"],
  [six, { dtype: "bfloat16" }, "needs an array of uint16"],
  [new Int8Array(1), { dtype: "bool" }, "needs an array of uint8"],
  [six, { offset: 7 }, "offset must be from 0 to 6, but is 7"],
  [six, { offset: 0.5 }, "offset must be from 0 to 6, but is 0.5"],
  [six, { strides: [1] }, "strides need a shape"],
  [six, { shape: [-1] }, "shape must be an array of non-negative integers"],
  [six, { shape: 6 }, "shape must be an array"],
  // oxlint-disable-next-line no-sparse-arrays -- the hole is the bad input
  [six, { shape: [2, , 3] }, "shape must be an array of non-negative integers"],
  [six, { shape: [2], strides: [NaN] }, "strides must be an array of integers"],
  [six, { shape: [2, 3], strides: [1] }, "differ in length"],
  [six, { shape: [2 ** 30, 2 ** 30], strides: [0, 0] }, "too many elements"],
  [six, { shape: [7] }, "reaches element 6, outside an array of 6"],
  [six, { shape: [3], strides: [-1], offset: 1 }, "reaches element -1"],
])("refusal %#: %j with %j", (data, options, message) => {
  expect(() => tensor(data, options)).toThrow(
    expect.objectContaining({
      code: "ERR_DIST_INVALID_ARGUMENT",
      message: expect.stringContaining(message),
    }),
  );
});

test("pack and unpack visit a view's elements in row-major order, and no others", () => {
  const property = fc.property(windows(40), (window) => {
    const array = Uint16Array.from({ length: 41 }, (_, index) => 999 + index).subarray(1);
    const positions = positionsOf(window);
    const view = viewOf(tensor(array, window), "x");
    expect([...new Uint16Array(pack(view).buffer)]).toEqual(positions.map((p) => 1000 + p));

    const expected = array.slice();
    positions.forEach((position, index) => (expected[position] = index));
    unpack(new Uint8Array(Uint16Array.from(positions.keys()).buffer), view);
    expect(array).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
