// The one form in which backends see every tensor argument.
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { DTYPE_BYTES, dtypeOfArray, lengthOf, type DType, type TypedArray } from "./dtype.js";
import { extent, simplify, type Layout } from "./layout.js";
import { Tensor, isDeviceTensor, type Storage } from "./tensor.js";

/** `count` elements of `data`, known to be within its bounds. */
export interface View {
  /** A TypedArray if `device` is `"cpu"`, and otherwise the backend's own tensor. */
  readonly data: Storage;
  readonly device: string;
  readonly dtype: DType;
  readonly count: number;
  /** Of the first element, in elements. */
  readonly offset: number;
  /** Absent when the elements are contiguous. */
  readonly layout: Layout | undefined;
}

/** A transferred array reads as empty, which would pass for a valid call that does nothing. */
function checkAttached(array: TypedArray, name: string): void {
  try {
    new Uint8Array(array.buffer, 0, 0).fill(0);
  } catch (cause) {
    throw invalidArgument(`${name} is on an ArrayBuffer that has been transferred`, cause);
  }
}

function viewOfTensor(tensor: Tensor, name: string): View {
  const { data, dtype, length: count, offset } = tensor;
  if (count > 0 && extent(tensor, offset)[1] > data.length) {
    throw invalidArgument(
      `${name} is a view of an array that has since shrunk or been transferred`,
    );
  }
  const device = isDeviceTensor(data) ? data.device : "cpu";
  return { data, device, dtype, count, offset: count > 0 ? offset : 0, layout: simplify(tensor) };
}

function viewOfOther(value: unknown, name: string): View {
  if (value instanceof Tensor) return viewOfTensor(value, name);
  if (isDeviceTensor(value)) {
    const { device, dtype, length: count } = value;
    // A Tensor says what is wrong with it, but costs more to make than all the rest of a small call.
    const isSound =
      count >= 0 && Number.isSafeInteger(count) && Number.isSafeInteger(count * DTYPE_BYTES[dtype]);
    if (!isSound) return viewOfTensor(new Tensor(value, {}), name);
    return { data: value, device, dtype, count, offset: 0, layout: undefined };
  }
  throw invalidArgument(
    `${name} must be a TypedArray, a tensor() or a device tensor, but is ${show(value)}`,
  );
}

/** `name` is the argument's, for errors. */
export function viewOf(value: unknown, name: string): View {
  const dtype = dtypeOfArray(value);
  if (dtype === undefined) return viewOfOther(value, name);
  const data = value as TypedArray;
  const count = lengthOf(data);
  if (count === 0) checkAttached(data, name);
  return { data, device: "cpu", dtype, count, offset: 0, layout: undefined };
}

/** The view's layout, spelled out even when it is contiguous. */
export function layoutOf(view: View): Layout {
  return view.layout ?? { shape: [view.count], strides: [1] };
}
