// Random strided views, and their elements worked out the slow way.
import fc from "fast-check";

export function positionsOf({ shape, strides, offset }) {
  return shape.reduce(
    (starts, length, axis) =>
      starts.flatMap((start) => Array.from({ length }, (_, step) => start + step * strides[axis])),
    [offset],
  );
}

/** `tensor()` options that fit an array of `length`. */
export function windows(length) {
  const axis = fc.tuple(fc.constantFrom(0, 1, 2, 2, 2, 3, 3, 4), fc.integer({ min: -7, max: 7 }));
  return fc
    .tuple(fc.array(axis, { minLength: 1, maxLength: 3 }), fc.nat(length - 1))
    .map(([axes, offset]) => ({
      shape: axes.map(([count]) => count),
      strides: axes.map(([, stride]) => stride),
      offset,
    }))
    .filter((window) => positionsOf(window).every((at) => at >= 0 && at < length));
}
