// Copies between a host view and contiguous bytes, for backends that move only those.
import type { TypedArray } from "./dtype.js";
import { DTYPE_BYTES } from "./dtype.js";
import { forEachPosition } from "./layout.js";
import type { View } from "./view.js";

function bytesOf(view: View): Uint8Array {
  const { buffer, byteOffset, byteLength } = view.data as TypedArray;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A copy of the view's elements, in row-major order. */
export function pack(view: View): Uint8Array {
  const width = DTYPE_BYTES[view.dtype];
  const source = bytesOf(view);
  if (!view.layout) return source.slice(view.offset * width, (view.offset + view.count) * width);
  const packed = new Uint8Array(view.count * width);
  let next = 0;
  forEachPosition(view.layout, view.offset, (position) => {
    for (let i = 0; i < width; i++) packed[next++] = source[position * width + i]!;
  });
  return packed;
}

/** The reverse of `pack`. Elements outside the view are left alone. */
export function unpack(packed: Uint8Array, view: View): void {
  const width = DTYPE_BYTES[view.dtype];
  if (packed.length !== view.count * width) {
    throw new RangeError(`${packed.length} bytes do not fill ${view.count} ${view.dtype} elements`);
  }
  const target = bytesOf(view);
  if (!view.layout) return target.set(packed, view.offset * width);
  let next = 0;
  forEachPosition(view.layout, view.offset, (position) => {
    for (let i = 0; i < width; i++) target[position * width + i] = packed[next++]!;
  });
}
