// A call on its way to becoming an operation, and the argument checks that its kinds share.
import type { Call, Method } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import type { TypedArray } from "../tensor/dtype.js";
import { viewOf } from "../tensor/view.js";
import type { View } from "../tensor/view.js";
import type { AnyOptions } from "./options.js";

/** All that is known of a call before its arguments are read. */
export interface Request<M extends Method> extends Omit<Call<M>, "device"> {
  readonly rank: number;
  readonly size: number;
  readonly blocking: boolean;
  readonly options: AnyOptions;
}

export function checkRank(size: number, rank: unknown, name: string): number {
  if (!Number.isInteger(rank) || (rank as number) < 0 || (rank as number) >= size) {
    throw invalidArgument(
      `${name} must be a rank of this group, from 0 to ${size - 1}, but is ${show(rank)}`,
    );
  }
  return rank as number;
}

export function checkOnePerRank(size: number, list: unknown, name: string): unknown[] {
  if (!Array.isArray(list) || list.length !== size) {
    const actual = Array.isArray(list) ? `has ${list.length}` : `is ${show(list)}`;
    throw invalidArgument(
      `${name} must be an array with one entry per rank (${size}), but ${actual}`,
    );
  }
  return list;
}

// Asking an array for its buffer takes two calls into V8's runtime, and the answer never changes.
const onFixedBuffers = new WeakSet<object>();

export function tensorArgument(request: Request<Method>, value: unknown, name: string): View {
  const view = viewOf(value, name);
  if (!request.blocking && view.device === "cpu" && !onFixedBuffers.has(view.data)) {
    // Nothing can stop JavaScript from shrinking such a buffer under a background thread.
    if (((view.data as TypedArray).buffer as { resizable?: boolean }).resizable) {
      throw invalidArgument(
        `${name} is on a resizable ArrayBuffer, which only Sync calls accept: pass a copy`,
      );
    }
    onFixedBuffers.add(view.data);
  }
  return view;
}

export function checkSameDevice(first: View, other: View): void {
  if (other.device !== first.device) {
    throw invalidArgument(
      `the tensors of one call must be on one device, but these are on ${first.device} and ${other.device}`,
    );
  }
}
