// Overlap and slots, against a brute force that lists every byte.
import { tensor } from "../../lib/index.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasOverlap, isSlotOf } from "../../lib/tensor/overlap.js";
import { viewOf } from "../../lib/tensor/view.js";
import { PretendTensor } from "../solo-backend.js";
import { positionsOf, windows } from "./windows.js";

const buffers = [new ArrayBuffer(512), new ArrayBuffer(512)];

/** A view of one of the buffers, and a name for each of its elements' bytes. */
function place(buffer, Type, start, window) {
  const width = Type.BYTES_PER_ELEMENT;
  const array = new Type(buffers[buffer], start * width, 32);
  const bytes = positionsOf(window).flatMap((at) =>
    Array.from({ length: width }, (_, byte) => `${buffer}:${(start + at) * width + byte}`),
  );
  return { view: viewOf(tensor(array, window), "x"), bytes };
}

const placements = (...types) =>
  fc.tuple(fc.constantFrom(0, 0, 0, 1), fc.constantFrom(...types), fc.nat(8), windows(32));

test("hasOverlap agrees with the brute force, across element widths and byte offsets", () => {
  const lists = fc.array(placements(Uint8Array, Int16Array, Float64Array), { maxLength: 3 });
  const verdicts = { true: 0, false: 0 };
  const property = fc.property(lists, lists, (...sides) => {
    const [outputs, inputs] = sides.map((side) => side.map((placement) => place(...placement)));
    const written = outputs.flatMap(({ bytes }) => bytes);
    const distinct = new Set(written);
    const expected =
      distinct.size < written.length ||
      inputs.some(({ bytes }) => bytes.some((byte) => distinct.has(byte)));
    verdicts[expected]++;
    const views = (side) => side.map(({ view }) => view);
    return hasOverlap(views(outputs), views(inputs)) === expected;
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(500);
});

test("isSlotOf agrees with the brute force", () => {
  let slots = 0;
  const rows = fc.tuple(fc.nat(3), fc.constantFrom(0, 0, 1, -1), fc.constantFrom(1, 1, -1, 2));
  const property = fc.property(windows(24), rows, (window, [row, shift, stretch]) => {
    const [count, ...shape] = window.shape;
    const [step, ...strides] = window.strides;
    const offset = window.offset + row * step + shift;
    const nearRow = { shape, strides: strides.map((stride) => stride * stretch), offset };
    const positions = positionsOf(nearRow);
    fc.pre(row < count && positions.length > 0 && positions.every((at) => at >= 0 && at < 24));

    // The part's array starts two elements before the whole's.
    const whole = place(0, Int16Array, 2, window);
    const part = place(0, Int16Array, 0, { ...nearRow, offset: offset + 2 });
    const start = row * positions.length;
    const expected = part.bytes.every((byte, index) => byte === whole.bytes[2 * start + index]);
    slots += Number(expected);
    return isSlotOf(part.view, whole.view, start) === expected;
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(slots).toBeGreaterThan(200);
});

test("device tensors overlap by address, and never with another device's", () => {
  const whole = new PretendTensor(new Float32Array(8), "float32");
  const at = (changes) => viewOf(Object.assign(Object.create(whole), changes), "x");
  const output = [at({ length: 4 })];
  expect(hasOverlap(output, [at({ address: whole.address + 12n })])).toBe(true);
  expect(hasOverlap(output, [at({ address: whole.address + 16n })])).toBe(false);
  expect(hasOverlap(output, [at({ device: "other" })])).toBe(false);
});

test("an output that repeats one element 2^45 times is found without visiting them", () => {
  const view = viewOf(tensor(new Uint8Array(1), { shape: [2 ** 45], strides: [0] }), "x");
  expect(hasOverlap([view], [])).toBe(true);
});
