// An array's buffer. Asking the array takes calls into V8's runtime, and the answer never changes.
import type { TypedArray } from "./dtype.js";

const fixedBuffers = new WeakMap<TypedArray, ArrayBufferLike>();

function lookUp(array: TypedArray): ArrayBufferLike | undefined {
  const { buffer } = array;
  if ((buffer as { resizable?: boolean }).resizable) return undefined;
  fixedBuffers.set(array, buffer);
  return buffer;
}

export const bufferOf = (array: TypedArray): ArrayBufferLike =>
  fixedBuffers.get(array) ?? lookUp(array) ?? array.buffer;

export const isResizable = (array: TypedArray): boolean =>
  !fixedBuffers.has(array) && lookUp(array) === undefined;
