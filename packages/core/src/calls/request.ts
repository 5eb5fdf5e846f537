// What a method's row gets and gives, and the argument checks that the rows share.
//
// Each check throws through a separate function, which keeps it short enough for V8 to inline.
import { ANY_RANK, ANY_TAG } from "../backend/operation.js";
import type { Method, Operation, Receive } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { isResizable } from "../tensor/buffer.js";
import type { TypedArray } from "../tensor/dtype.js";
import { viewOf, type View } from "../tensor/view.js";
import type { OwnOption, Settings } from "./options.js";

/** All that is known of a call before its arguments are read. */
export interface Request<M extends Method> extends Settings {
  readonly method: M;
  readonly sequence: number;
  readonly rank: number;
  readonly size: number;
}

/** All that the dispatcher needs to know of one method. */
export interface MethodRow<M extends Method = Method, O extends Operation = Operation> {
  readonly name: M;
  /** Whether a call takes a number in its group's sequence. */
  readonly isCollective: boolean;
  /** The options that the method takes, besides those that every call does. */
  readonly options: readonly OwnOption[];
  /** Whether its signal only makes the call give up, and leaves the group usable. */
  readonly mayGiveUp: boolean;
  /** Checks the caller's arguments, which may be anything, and builds the backend's operation. */
  describe(this: void, request: Request<M>, a: unknown, b: unknown, c?: unknown): O;
  /** What the call returns, once the operation is complete. */
  result?(this: void, operation: O): unknown;
}

/** Every row has the same fields in the same order, which keeps the dispatcher's reads quick. */
const rowOf =
  (isCollective: boolean) =>
  <M extends Method, O extends Operation>(
    name: M,
    {
      options = [],
      mayGiveUp = false,
      result,
    }: Partial<Pick<MethodRow<M, O>, "options" | "mayGiveUp" | "result">>,
    describe: MethodRow<NoInfer<M>, O>["describe"],
  ): MethodRow<M> =>
    ({ name, isCollective, options, mayGiveUp, describe, result }) as MethodRow<M>;

export const collective = rowOf(true);
export const pointToPoint = rowOf(false);

export const TAGGED = { options: ["tag"] } as const;

export const NO_TENSOR = viewOf(new Uint8Array(0), "");

export const everyone = ({ size }: Request<Method>): number[] =>
  Array.from({ length: size }, (_, rank) => rank);

export const receivesFrom = (peers: readonly number[]): Receive[] =>
  peers.map((peer) => ({ peer, bytes: undefined }));

function refuseRank(size: number, rank: unknown, name: string): never {
  throw invalidArgument(
    `${name} must be a rank of this group, from 0 to ${size - 1}, but is ${show(rank)}`,
  );
}

export function checkRank(size: number, rank: unknown, name: string): number {
  if (typeof rank !== "number" || rank >>> 0 !== rank || rank >= size) refuseRank(size, rank, name);
  return rank;
}

export const checkSender = (size: number, from: unknown): number =>
  from === "any" ? ANY_RANK : checkRank(size, from, "from");

const MAX_TAG = 0x7fffffff;

function refuseTag(tag: unknown): never {
  throw invalidArgument(`tag must be an integer from 0 to ${MAX_TAG}, but is ${show(tag)}`);
}

export function checkTag(tag: unknown = 0): number {
  if (typeof tag !== "number" || (tag & MAX_TAG) !== tag) refuseTag(tag);
  return tag;
}

export const checkTagOrAny = (tag: unknown): number => (tag === "any" ? ANY_TAG : checkTag(tag));

export function checkOnePerRank(size: number, list: unknown, name: string): unknown[] {
  if (!Array.isArray(list) || list.length !== size) {
    const actual = Array.isArray(list) ? `has ${list.length}` : `is ${show(list)}`;
    throw invalidArgument(
      `${name} must be an array with one entry per rank (${size}), but ${actual}`,
    );
  }
  return list;
}

/** JavaScript could shrink a resizable buffer while a background thread is using it. */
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
