// Builds the operation of a collective on tensors, from views that must be alike.
import type { Collective, CollectiveMethod } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { checkReduceOp, type ReduceOp } from "../reduce-op.js";
import type { View } from "../tensor/view.js";
import { NO_TENSOR, checkOnePerRank, checkSameDevice, tensorArgument } from "./request.js";
import type { Request as AnyRequest } from "./request.js";

export type Request = AnyRequest<CollectiveMethod>;
export type Writable<T> = { -readonly [K in keyof T]: T[K] };

// Sliced from a list of views, and not written `[]`, so that V8 gives it the same hidden class.
export const NONE: readonly View[] = [NO_TENSOR].slice(1);

function refuseUnlike(first: View, other: View): never {
  checkSameDevice(first, other);
  throw invalidArgument(
    `the tensors of one call must have one dtype, but these are ${first.dtype} and ${other.dtype}`,
  );
}

function checkAlike(first: View, other: View): void {
  if (other.dtype !== first.dtype || other.device !== first.device) refuseUnlike(first, other);
}

function setOp(operation: Writable<Collective>, op: ReduceOp): void {
  operation.op = checkReduceOp(op, operation.dtype);
  if (typeof op === "object") operation.factor = op.factor;
}

/** `like` is any one of the views, all of which have been found alike. */
export function operationOf(
  { method, sequence, label, timeoutMs, op }: Request,
  like: View,
  outputs: readonly View[],
  inputs: readonly View[],
  root: number,
): Writable<Collective> {
  const operation: Writable<Collective> = {
    kind: "collective",
    method,
    sequence,
    label,
    timeoutMs,
    device: like.device,
    dtype: like.dtype,
    op: "sum",
    factor: 1,
    root,
    inputs,
    outputs,
    inputSplits: undefined,
    outputSplits: undefined,
    receives: undefined,
  };
  // An empty list of tensors has no dtype to check the op against.
  if (op !== undefined && like !== NO_TENSOR) setOp(operation, op);
  return operation;
}

export function ofPair(request: Request, output: View, input: View): Writable<Collective> {
  checkAlike(input, output);
  return operationOf(request, input, [output], [input], 0);
}

export function ofLists(
  request: Request,
  outputs: readonly View[],
  inputs: readonly View[],
  root = 0,
): Writable<Collective> {
  const first = inputs[0] ?? NO_TENSOR;
  for (const view of inputs) checkAlike(first, view);
  for (const view of outputs) checkAlike(first, view);
  return operationOf(request, first, outputs, inputs, root);
}

export function tensorList(request: Request, list: readonly unknown[], name: string): View[] {
  return Array.from(list, (value, index) => tensorArgument(request, value, `${name}[${index}]`));
}

export function tensorPerRank(request: Request, list: unknown, name: string): View[] {
  return tensorList(request, checkOnePerRank(request.size, list, name), name);
}
