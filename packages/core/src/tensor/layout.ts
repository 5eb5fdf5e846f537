// Where a strided view's elements lie.

/** Outermost dimension first; strides are in elements, and may be zero or negative. */
export interface Layout {
  readonly shape: readonly number[];
  readonly strides: readonly number[];
}

export const elementCount = (shape: readonly number[]): number =>
  shape.reduce((count, length) => count * length, 1);

export function rowMajorStrides(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) {
    strides[axis - 1] = strides[axis]! * shape[axis]!;
  }
  return strides;
}

/**
 * The same elements in the fewest dimensions, or `undefined` if they are one contiguous run.
 * Each axis that is left at least doubles a count that is a safe integer, so at most 53 are.
 */
export function simplify(layout: Layout): Layout | undefined {
  if (elementCount(layout.shape) <= 1) return undefined;
  const shape: number[] = [];
  const strides: number[] = [];
  layout.shape.forEach((length, axis) => {
    const stride = layout.strides[axis]!;
    if (length === 1) return;
    if (strides.at(-1) === length * stride) {
      shape[shape.length - 1]! *= length;
      strides[strides.length - 1] = stride;
    } else {
      shape.push(length);
      strides.push(stride);
    }
  });
  return shape.length === 1 && strides[0] === 1 ? undefined : { shape, strides };
}

/** The lowest position that a non-empty layout touches, and one past the highest. */
export function extent({ shape, strides }: Layout, offset: number): [number, number] {
  let low = offset;
  let high = offset;
  shape.forEach((length, axis) => {
    const reach = (length - 1) * strides[axis]!;
    if (reach < 0) low += reach;
    else high += reach;
  });
  return [low, high + 1];
}

/** Visits the position of each element, in row-major order. It recurses, so `simplify` first. */
export function forEachPosition(
  { shape, strides }: Layout,
  offset: number,
  visit: (position: number) => void,
): void {
  const walk = (axis: number, start: number): void => {
    const length = shape[axis]!;
    const stride = strides[axis]!;
    if (axis === shape.length - 1) for (let i = 0; i < length; i++) visit(start + i * stride);
    else for (let i = 0; i < length; i++) walk(axis + 1, start + i * stride);
  };
  walk(0, offset);
}

/** True only if no two elements share a position: each stride clears all the smaller ones. */
export function isPlainlyDistinct({ shape, strides }: Layout): boolean {
  const axes = shape.map((length, axis) => ({ length, step: Math.abs(strides[axis]!) }));
  let reach = 0;
  for (const { length, step } of axes.toSorted((a, b) => a.step - b.step)) {
    if (step <= reach) return false;
    reach += (length - 1) * step;
  }
  return true;
}
