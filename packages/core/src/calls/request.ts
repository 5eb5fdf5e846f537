// A call on its way to becoming an operation, and the argument checks that its kinds share.
//
// The checks of a small call throw through functions of their own, which keeps them short enough for
// V8 to inline.
import type { Method } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { isResizable } from "../tensor/buffer.js";
import type { TypedArray } from "../tensor/dtype.js";
import { viewOf } from "../tensor/view.js";
import type { View } from "../tensor/view.js";
import type { Settings } from "./options.js";

/** All that is known of a call before its arguments are read. */
export interface Request<M extends Method> extends Settings {
  readonly method: M;
  readonly sequence: number;
  readonly rank: number;
  readonly size: number;
}

function refuseRank(size: number, rank: unknown, name: string): never {
  throw invalidArgument(
    `${name} must be a rank of this group, from 0 to ${size - 1}, but is ${show(rank)}`,
  );
}

export function checkRank(size: number, rank: unknown, name: string): number {
  if (typeof rank !== "number" || rank >>> 0 !== rank || rank >= size) refuseRank(size, rank, name);
  return rank;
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

/** Nothing can stop JavaScript from shrinking such a buffer under a background thread. */
function refuseResizable(name: string): never {
  throw invalidArgument(
    `${name} is on a resizable ArrayBuffer, which only Sync calls accept: pass a copy`,
  );
}

export function tensorArgument(request: Request<Method>, value: unknown, name: string): View {
  const view = viewOf(value, name);
  if (!request.blocking && view.device === "cpu" && isResizable(view.data as TypedArray))
    refuseResizable(name);
  return view;
}

export function checkSameDevice(first: View, other: View): void {
  if (other.device !== first.device) {
    throw invalidArgument(
      `the tensors of one call must be on one device, but these are on ${first.device} and ${other.device}`,
    );
  }
}
