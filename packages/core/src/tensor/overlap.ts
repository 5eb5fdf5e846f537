// Finds views that share memory, exactly: interleaved columns of one matrix do not.
import { bufferOf } from "./buffer.js";
import { DTYPE_BYTES, type TypedArray } from "./dtype.js";
import { extent, forEachPosition, isPlainlyDistinct } from "./layout.js";
import type { DeviceTensor } from "./tensor.js";
import { layoutOf, type View } from "./view.js";

/** A view and the range of bytes that it lies within. */
interface Span {
  readonly view: View;
  readonly written: boolean;
  readonly low: number;
  readonly end: number;
}

/** Views can overlap only within one of these: an ArrayBuffer, or a kind of device. */
function spaceOf(view: View): unknown {
  return view.device === "cpu" ? bufferOf(view.data as TypedArray) : view.device;
}

/** The byte at which the view's storage starts, within its space. */
function originOf({ device, data }: View): number {
  return device === "cpu"
    ? (data as TypedArray).byteOffset
    : Number((data as DeviceTensor).address);
}

function spanOf(view: View, written: boolean): Span {
  const [low, end] = extent(layoutOf(view), view.offset);
  const origin = originOf(view);
  const width = DTYPE_BYTES[view.dtype];
  return { view, written, low: origin + low * width, end: origin + end * width };
}

/** Marks what is written in a bitmap, then looks for anything that lands on a mark. */
function elementsCollide(spans: readonly Span[]): boolean {
  const base = spans[0]!.low;
  const end = spans.reduce((highest, span) => Math.max(highest, span.end), base);
  const unit = spans.reduce((least, span) => Math.min(least, DTYPE_BYTES[span.view.dtype]), 8);
  const marks = new Uint8Array(Math.ceil((end - base) / unit / 8));
  let collided = false;
  for (const { view, written } of spans.toSorted((a, b) => Number(b.written) - Number(a.written))) {
    const cells = DTYPE_BYTES[view.dtype] / unit;
    const origin = (originOf(view) - base) / unit;
    forEachPosition(layoutOf(view), view.offset, (position) => {
      const first = origin + position * cells;
      for (let cell = first; cell < first + cells; cell++) {
        const index = Math.floor(cell / 8);
        const bit = 1 << (cell % 8);
        if (marks[index]! & bit) collided = true;
        if (written) marks[index]! |= bit;
      }
    });
  }
  return collided;
}

/** Whether a view has more elements than its range holds. A zero stride can give too many to visit. */
const isOverfull = ({ view, low, end }: Span): boolean =>
  view.count * DTYPE_BYTES[view.dtype] > end - low;

/** Whether spans whose ranges chain together hold a conflict. */
function clusterConflicts(spans: readonly Span[]): boolean {
  if (!spans.some((span) => span.written)) return false;
  if (spans.some((span) => span.written && isOverfull(span))) return true;
  if (spans.length > 1) return spans.every((span) => !span.view.layout) || elementsCollide(spans);
  const { layout } = spans[0]!.view;
  return layout !== undefined && !isPlainlyDistinct(layout) && elementsCollide(spans);
}

function spaceConflicts(spans: Span[]): boolean {
  let cluster: Span[] = [];
  let end = -Infinity;
  for (const span of spans.toSorted((a, b) => a.low - b.low)) {
    if (span.low >= end) {
      if (clusterConflicts(cluster)) return true;
      cluster = [];
    }
    cluster.push(span);
    end = Math.max(end, span.end);
  }
  return clusterConflicts(cluster);
}

/** A quick test for the usual case: a contiguous output in another buffer than the input's. */
export function arePlainlyApart(output: View, input: View): boolean {
  return !output.layout && spaceOf(output) !== spaceOf(input);
}

/** Whether any element is written twice, or both read and written. Inputs may overlap freely. */
export function hasOverlap(outputs: readonly View[], inputs: readonly View[]): boolean {
  if (outputs.length === 0) return false;
  if (outputs.length === 1) {
    if (inputs.length === 0 && !outputs[0]!.layout) return false;
    if (inputs.length === 1 && arePlainlyApart(outputs[0]!, inputs[0]!)) return false;
  }
  return searchForOverlap(outputs, inputs);
}

function searchForOverlap(outputs: readonly View[], inputs: readonly View[]): boolean {
  const spaces = new Map<unknown, Span[]>();
  const add = (view: View, written: boolean): void => {
    if (view.count === 0) return;
    const spans = spaces.get(spaceOf(view));
    if (spans) spans.push(spanOf(view, written));
    else spaces.set(spaceOf(view), [spanOf(view, written)]);
  };
  for (const view of outputs) add(view, true);
  for (const view of inputs) add(view, false);
  return [...spaces.values()].some(spaceConflicts);
}

/** Whether `part` is exactly the elements of `whole` from index `start` on, in the same order. */
export function isSlotOf(part: View, whole: View, start: number): boolean {
  if (spaceOf(part) !== spaceOf(whole)) return false;
  const shift = (originOf(part) - originOf(whole)) / DTYPE_BYTES[part.dtype];
  if (!part.layout && !whole.layout) return part.offset + shift === whole.offset + start;

  const { shape, strides } = layoutOf(whole);
  const positionInWhole = (index: number): number => {
    let position = whole.offset;
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      position += (index % shape[axis]!) * strides[axis]!;
      index = Math.floor(index / shape[axis]!);
    }
    return position;
  };
  if (part.offset + shift !== positionInWhole(start)) return false;
  let index = start;
  let same = true;
  forEachPosition(layoutOf(part), part.offset + shift, (position) => {
    same &&= position === positionInWhole(index++);
  });
  return same;
}
