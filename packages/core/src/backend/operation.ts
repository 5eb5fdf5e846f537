// The validated descriptors that a backend executes. Ranks in them are relative to the group.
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
  | "barrier";

export type PointToPointMethod = "send" | "recv" | "batchSendRecv";

export type ObjectMethod =
  | "broadcastObject"
  | "allGatherObject"
  | "gatherObject"
  | "scatterObject"
  | "sendObject"
  | "recvObject";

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
  /** May be `Infinity`. */
  readonly timeoutMs: number;
  readonly device: string;
  /** Of the tensors' kind of device. Only a backend whose capabilities have `streams` is given one. */
  readonly stream?: DeviceStream | undefined;
}

/**
 * | method | inputs | outputs |
 * |---|---|---|
 * | `allReduce`, `allReduceCoalesced` | the tensors | the same |
 * | `reduce` | the tensor | the same on the root, else none |
 * | `broadcast` | the tensor on the root, else none | none on the root, else the tensor |
 * | `allGather`, `gather` | one | one per rank; none away from `gather`'s root |
 * | `reduceScatter`, `scatter` | one per rank; none away from `scatter`'s root | one |
 * | `allToAll` | one per rank | one per rank |
 * | `…Single` | one | one |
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
}

/** The `peer` of a receive from whichever rank sends first. */
export const ANY_RANK = -1;

export interface Transfer {
  readonly direction: "send" | "recv";
  /** May be this rank. The backend replaces `ANY_RANK` with the sender. */
  peer: number;
  readonly tag: number;
  readonly view: View;
}

/** Transfers that all start together. The two ends of each agree on dtype, count and label. */
export interface PointToPoint extends Call<PointToPointMethod> {
  readonly kind: "pointToPoint";
  readonly transfers: readonly Transfer[];
}

/**
 * Serialized values, whose sizes the receivers do not know. With a `sequence` it is a collective
 * like any other; without, it is point to point, in a tag space of its own.
 */
export interface ObjectExchange extends Call<ObjectMethod> {
  readonly kind: "objects";
  /** 0 where there is none. */
  readonly root: number;
  readonly sends: readonly { readonly peer: number; readonly bytes: Uint8Array }[];
  /** The backend sets each one's `bytes`. */
  readonly receives: readonly { readonly peer: number; bytes: Uint8Array | undefined }[];
}

export type Operation = Collective | PointToPoint | ObjectExchange;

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
