// Tensors with very many axes: they work up to a limit, and errors about them stay short.
import { tensor } from "../../lib/index.js";
import { pack } from "../../lib/backend/index.js";
import { expect, test } from "vitest";
import { rowMajorStrides } from "../../lib/tensor/layout.js";
import { viewOf } from "../../lib/tensor/view.js";

const MAX_AXES = 65_536;
const data = Uint8Array.of(0, 1, 2, 3, 4, 5);
const axes = (count, value = 1) => Array.from({ length: count }, () => value);

test("a view with the most axes has the right elements", () => {
  const shape = [3, ...axes(MAX_AXES - 2), 2];
  expect(tensor(data, { shape }).strides).toEqual([...axes(MAX_AXES - 1, 2), 1]);
  const transposed = tensor(data, { shape, strides: [...axes(MAX_AXES - 1), 3] });
  expect([...pack(viewOf(transposed, "x"))]).toEqual([0, 3, 1, 4, 2, 5]);
});

test("row-major strides take a few reads of each axis", () => {
  let reads = 0;
  rowMajorStrides(new Proxy(axes(1000), { get: (shape, key) => (reads++, shape[key]) }));
  expect(reads).toBeLessThan(3000);
});

test.each([
  [{ shape: axes(MAX_AXES + 1) }, "at most 65536 axes, but got 65537 in shape"],
  [{ shape: Object.assign([], { length: 2 ** 32 - 1 }) }, "at most 65536 axes"],
  [{ shape: [1], strides: axes(200_000) }, "at most 65536 axes, but got 200000 in strides"],
  [{ shape: axes(MAX_AXES, 2) }, "has too many elements"],
  [{ shape: axes(MAX_AXES, -1) }, "must be an array of non-negative integers"],
  [{ shape: axes(MAX_AXES), strides: axes(MAX_AXES - 1) }, "differ in length"],
  [{ shape: [7, ...axes(MAX_AXES - 1)] }, "outside an array of 6"],
])("refusal %# is short", (options, words) => {
  const refuse = () => tensor(data, options);
  expect(refuse).toThrow(words);
  expect(refuse).toThrow(
    expect.objectContaining({
      code: "ERR_DIST_INVALID_ARGUMENT",
      message: expect.stringMatching(/^.{1,250}$/s),
    }),
  );
});
