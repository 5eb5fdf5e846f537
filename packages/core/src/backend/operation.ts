// The validated descriptors that a backend executes. Ranks in them are relative to the group.
import { constants } from "node:buffer";
import { totalmem } from "node:os";
import type { ReduceOpName } from "../reduce-op.js";
import type { DType } from "../tensor/dtype.js";
import type { DeviceStream } from "../tensor/tensor.js";
import type { View } from "../tensor/view.js";

export type CollectiveMethod =
  | "allReduce"
  | "allReduceCoalesced"
  | "reduce"
  | "broadcast"
  | "allGather"
  | "allGatherSingle"
  | "gather"
  | "scatter"
  | "reduceScatter"
  | "reduceScatterSingle"
  | "allToAll"
  | "allToAllSingle"
  | "barrier"
  | "scan"
  | "scanExclusive"
  | "allReduceWithIndex"
  | "allGatherVarying"
  | "allToAllVarying";

export type PointToPointMethod = "send" | "recv" | "batchSendRecv" | "probe";

export type ObjectMethod =
  | "broadcastObject"
  | "allGatherObject"
  | "gatherObject"
  | "scatterObject"
  | "allToAllObject"
  | "sendObject"
  | "recvObject"
  | "messages";

export type Method = CollectiveMethod | PointToPointMethod | ObjectMethod;

/** What every operation has. */
export interface Call<M extends Method = Method> {
  readonly method: M;
  /**
   * A collective's position among all of its group's, from 1, whichever backend ran them and
   * refused ones included. 0 for a point-to-point call.
   */
  readonly sequence: number;
  /** Empty if none was given. Ranks must agree on it. */
  readonly label: string;
  /** May be `Infinity`, and for a probe 0. */
  readonly timeoutMs: number;
  readonly device: string;
  /** Of the tensors' kind of device. Only a backend whose capabilities have `streams` is given one. */
  readonly stream?: DeviceStream | undefined;
}

/**
 * | method | inputs | outputs |
 * |---|---|---|
 * | `allReduce`, `allReduceCoalesced`, `scan…` | the tensors | the same |
 * | `allReduceWithIndex` | the values, and the indices in a dtype of their own | the same |
 * | `reduce` | the tensor | the same on the root, else none |
 * | `broadcast` | the tensor on the root, else none | none on the root, else the tensor |
 * | `allGather`, `gather` | one | one per rank; none away from `gather`'s root |
 * | `reduceScatter`, `scatter` | one per rank; none away from `scatter`'s root | one |
 * | `allToAll` | one per rank | one per rank |
 * | `…Single` | one | one |
 * | `allGatherVarying`, `allToAllVarying` | one, and one per rank | none: see `receives` |
 *
 * A `…Single` method cuts its tensor into a block per rank, by the splits or else equally. The only
 * overlap left is an input that is exactly this rank's block of the output, or the reverse. Views
 * must be read and written in `sequence` order, not when they are handed over: an earlier call may
 * still be writing them.
 */
export interface Collective extends Call<CollectiveMethod> {
  readonly kind: "collective";
  /** `"uint8"` for a barrier. */
  readonly dtype: DType;
  /** `"sum"` where nothing is reduced. */
  readonly op: ReduceOpName;
  /** This rank's factor under `premulSum`, and otherwise 1. */
  readonly factor: number;
  /** 0 where there is none. */
  readonly root: number;
  readonly inputs: readonly View[];
  readonly outputs: readonly View[];
  readonly inputSplits: readonly number[] | undefined;
  readonly outputSplits: readonly number[] | undefined;
  /** Only for a `…Varying` method: one per rank. */
  readonly receives?: readonly Receive[] | undefined;
}

/** The most that a peer may make this rank allocate for one `Receive`. A backend must check it. */
export const MAX_MESSAGE_BYTES: number = Math.min(constants.MAX_LENGTH, totalmem());

/** A message whose size only its sender knows. */
export interface Receive {
  /** The backend replaces `ANY_RANK` with the sender. */
  peer: number;
  /** The backend sets it, to new memory that is aligned for the call's dtype. */
  bytes: Uint8Array | undefined;
}

/** The `peer` of a receive from whichever rank sends first. */
export const ANY_RANK = -1;
/** The `tag` of a `probe` or `messages` that takes any. */
export const ANY_TAG = -1;

export interface Transfer {
  readonly direction: "send" | "recv";
  /** May be this rank. The backend replaces `ANY_RANK` with the sender. */
  peer: number;
  readonly tag: number;
  readonly view: View;
}

/** A tensor that has been sent to this rank, and that no receive has taken. */
export interface WaitingMessage {
  readonly from: number;
  readonly tag: number;
  readonly dtype: DType;
  /** In elements. */
  readonly length: number;
}

/**
 * Transfers that all start together. The two ends of each agree on dtype, count and label. A probe
 * has one empty receive, and takes no message.
 */
export interface PointToPoint extends Call<PointToPointMethod> {
  readonly kind: "pointToPoint";
  readonly transfers: readonly Transfer[];
  /** The backend sets it for a probe that does not give up. */
  found?: WaitingMessage | undefined;
}

/**
 * Serialized values, whose sizes the receivers do not know. With a `sequence` it is a collective
 * like any other; without, it is point to point, in a tag space of its own.
 */
export interface ObjectExchange extends Call<ObjectMethod> {
  readonly kind: "objects";
  /** 0 where there is none. */
  readonly root: number;
  /** 0 unless the backend has `messages`. It replaces `ANY_TAG` with the message's. */
  tag: number;
  readonly sends: readonly { readonly peer: number; readonly bytes: Uint8Array }[];
  /** That of a `messages` that gives up is left without `bytes`. */
  readonly receives: readonly Receive[];
}

export type Operation = Collective | PointToPoint | ObjectExchange;

/** Whether the backend writes into the operation itself: what was received, or who sent it. */
export function hasOutcome(operation: Operation): boolean {
  if (operation.kind !== "pointToPoint") return !!operation.receives;
  return operation.method === "probe" || operation.transfers.some(({ peer }) => peer === ANY_RANK);
}

/** Every tensor that the operation reads or writes. */
export function viewsOf(operation: Operation): View[] {
  switch (operation.kind) {
    case "collective":
      return [...operation.inputs, ...operation.outputs];
    case "pointToPoint":
      return operation.transfers.map((transfer) => transfer.view);
    case "objects":
      return [];
  }
}
