// The ways in which the suite lays a list of tensors out in one array.

/** A view's place in its array, in elements. */
export interface Window {
  readonly shape: readonly number[];
  readonly strides: readonly number[];
  readonly offset: number;
}

/** Elements that belong to no tensor, around each: a write past an end lands on them. */
const GUARD = 16;

function nearlySquare(count: number): [rows: number, columns: number] {
  let rows = Math.max(Math.floor(Math.sqrt(count)), 1);
  while (count % rows !== 0) rows--;
  return [rows, count / rows];
}

/** Each gives one tensor's window, and how many elements it spans. */
const LAYOUTS = {
  contiguous: (count) => ({ shape: [count], strides: [1], offset: 0, span: count }),
  /** Contiguous, but off the alignment that vector code likes. */
  unaligned: (count) => ({ shape: [count], strides: [1], offset: 1, span: count + 1 }),
  everyOther: (count) => ({ shape: [count], strides: [2], offset: 1, span: 2 * count + 1 }),
  reversed: (count) => ({
    shape: [count],
    strides: [-1],
    offset: Math.max(count - 1, 0),
    span: count,
  }),
  transposed(count) {
    const [rows, columns] = nearlySquare(count);
    return { shape: [rows, columns], strides: [1, rows], offset: 0, span: count };
  },
  /** Contiguous rows with padding between them, the last one first. */
  flippedRows(count) {
    const [rows, columns] = nearlySquare(count);
    const pitch = columns + 3;
    const offset = (rows - 1) * pitch;
    return { shape: [rows, columns], strides: [-pitch, 1], offset, span: rows * pitch };
  },
} satisfies Record<string, (count: number) => Window & { span: number }>;

/** How tensors lie in their array. `interleaved` makes a list's tensors the columns of one matrix. */
export type LayoutName = keyof typeof LAYOUTS | "interleaved";

/** Every `LayoutName`. */
export const LAYOUT_NAMES = [...Object.keys(LAYOUTS), "interleaved"] as readonly LayoutName[];

export const isStrided = (layout: LayoutName): boolean =>
  layout !== "contiguous" && layout !== "unaligned";

export interface Plan {
  readonly length: number;
  readonly windows: readonly Window[];
}

/** With `packed`, there are no guards between the tensors, so that they can be stacked into one. */
export function plan(layout: LayoutName, counts: readonly number[], packed: boolean): Plan {
  if (layout === "interleaved") {
    const columns = counts.length + 1;
    return {
      length: 2 * GUARD + columns * Math.max(...counts, 1),
      windows: counts.map((count, i) => ({
        shape: [count],
        strides: [columns],
        offset: GUARD + i,
      })),
    };
  }
  // Stacked with padding between them, unaligned tensors would make a strided one.
  const stackable = packed && layout === "unaligned" ? "contiguous" : layout;
  let next = GUARD + Number(stackable !== layout);
  const windows = counts.map((count) => {
    const { span, shape, strides, offset } = LAYOUTS[stackable](count);
    const window = { shape, strides, offset: next + offset };
    next += span + (packed ? 0 : GUARD);
    return window;
  });
  return { length: next + GUARD, windows };
}

/** Evenly spaced windows of one shape, as one window. */
export function stack(windows: readonly Window[]): Window {
  const { shape, strides, offset } = windows[0]!;
  const step = (windows[1]?.offset ?? offset) - offset;
  return { shape: [windows.length, ...shape], strides: [step, ...strides], offset };
}
