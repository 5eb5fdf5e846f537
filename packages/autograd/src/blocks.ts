// Rectangular parts of a tensor that no single rank holds.
import type { Shape } from "./adapter.js";
import { sizeOf } from "./rules/shapes.js";

export interface Block {
  /** The coordinates of the block's first element in the whole tensor. */
  offset: readonly number[];
  shape: Shape;
}

/** A block with its elements, in row-major order. */
export interface FilledBlock extends Block {
  values: Float32Array;
}

/** Where a rank's run of `length` items starts, and its length. Runs differ by at most one item. */
export function shareOf(length: number, { rank, size }: { rank: number; size: number }) {
  const startOf = (index: number) => Math.floor((index * length) / size);
  return { start: startOf(rank), length: startOf(rank + 1) - startOf(rank) };
}

/** What two blocks have in common, which may have no elements. */
export function overlapOf(a: Block, b: Block): Block {
  const offset = a.offset.map((start, axis) => Math.max(start, b.offset[axis]!));
  const endOf = (block: Block, axis: number) => block.offset[axis]! + block.shape[axis]!;
  const shape = offset.map((start, axis) =>
    Math.max(0, Math.min(endOf(a, axis), endOf(b, axis)) - start),
  );
  return { offset, shape };
}

/** Copies the elements that both blocks hold. */
export function copyOverlap(source: FilledBlock, target: FilledBlock): void {
  const { offset, shape } = overlapOf(source, target);
  if (sizeOf(shape) === 0) return;
  const run = shape.at(-1) ?? 1;
  const copy = (axis: number, from: number, to: number): void => {
    if (axis === shape.length)
      return target.values.set(source.values.subarray(from, from + run), to);
    const enter = (block: Block, at: number) =>
      at * block.shape[axis]! + offset[axis]! - block.offset[axis]!;
    const steps = axis === shape.length - 1 ? 1 : shape[axis]!;
    for (let i = 0; i < steps; i++) copy(axis + 1, enter(source, from) + i, enter(target, to) + i);
  };
  copy(0, 0, 0);
}
