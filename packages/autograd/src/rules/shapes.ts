// The arithmetic of shapes that are cut and joined along an axis.
import { tensor, type TensorLike, type TypedArray } from "@rankwise/core";
import type { Elements, Shape } from "../adapter.js";
import { invalidArgument, show } from "../errors.js";

export const sizeOf = (shape: Shape): number => shape.reduce((size, length) => size * length, 1);

export const total = (counts: readonly number[]): number => counts.reduce((a, b) => a + b, 0);

const areCounts = (list: unknown): list is number[] =>
  Array.isArray(list) && list.every((count) => Number.isSafeInteger(count) && count >= 0);

export function checkShape(shape: Shape): Shape {
  if (areCounts(shape)) return shape;
  throw invalidArgument(`a shape must be an array of non-negative integers, but is ${show(shape)}`);
}

export function checkOnePerRank<T>(name: string, list: readonly T[] | null, size: number): T[] {
  if (Array.isArray(list) && list.length === size) return [...list];
  const got = Array.isArray(list) ? `has ${list.length}` : "is not an array";
  throw invalidArgument(`${name} must have an entry for each of ${size} ranks, but ${got}`);
}

export function checkSplits(
  name: string,
  splits: readonly number[] | TypedArray,
  size: number,
): number[] {
  const counts = ArrayBuffer.isView(splits)
    ? Array.from(splits as ArrayLike<number | bigint>, Number)
    : splits;
  if (areCounts(counts)) return checkOnePerRank(name, counts, size);
  throw invalidArgument(`${name} must be non-negative integers, but is ${show(splits)}`);
}

/** The axis counted from the start. */
export function checkAxis(shape: Shape, axis: number): number {
  if (!Number.isInteger(axis) || axis < -shape.length || axis >= shape.length) {
    throw invalidArgument(`a tensor of shape ${show(shape)} has no axis ${show(axis)}`);
  }
  return axis < 0 ? axis + shape.length : axis;
}

/** The length of each of `parts` equal parts of an axis. */
export function equalShare(shape: Shape, axis: number, parts: number): number {
  if (shape[axis]! % parts === 0) return shape[axis]! / parts;
  throw invalidArgument(
    `axis ${axis} of shape ${show(shape)} has length ${shape[axis]}, ` +
      `which ${parts} ranks cannot share equally`,
  );
}

/** Views `parts` tensors of shape `part`, joined along `axis`, as one after the other. */
export function partByPart(whole: Elements, part: Shape, axis: number, parts: number): TensorLike {
  const run = sizeOf(part.slice(axis));
  return tensor(whole, {
    shape: [parts, sizeOf(part.slice(0, axis)), run],
    strides: [run, parts * run, 1],
  });
}
