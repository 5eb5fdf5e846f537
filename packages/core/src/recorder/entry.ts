// A slot of the flight recorder, which is filled in place so that recording allocates nothing.
import { ANY_RANK, type Method, type Operation, type PointToPoint } from "../backend/operation.js";
import type { DistErrorCode } from "../errors.js";
import { DTYPE_BYTES, type DType } from "../tensor/dtype.js";
import type { View } from "../tensor/view.js";
import type { CallRecord, CallState } from "./call-record.js";

// Read once, because property lookups on `process` are slow.
const { hrtime } = process;

/** Quicker to read than `performance.now()`. */
export function now(): number {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}

const CLOCK_TO_EPOCH = performance.timeOrigin + performance.now() - now();

/** In elements of the first view's dtype. */
const totalOf = (views: readonly View[]): number =>
  views.reduce((sum, { count, dtype }) => sum + count * DTYPE_BYTES[dtype], 0) /
  DTYPE_BYTES[views[0]!.dtype];

const countOf = (views: readonly View[]): number =>
  views.length === 1 ? views[0]!.count : views.length === 0 ? 0 : totalOf(views);

function lengthOf(messages: readonly { readonly bytes: Uint8Array | undefined }[]): number {
  return messages.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
}

/** The ranks that a batch sends to and receives from, with one for each transfer whose peer is known. */
export interface BatchPeers {
  readonly to: number[];
  readonly from: number[];
}

export function batchPeersOf(operation: Operation | undefined): BatchPeers | undefined {
  if (operation?.kind !== "pointToPoint" || operation.method !== "batchSendRecv") return undefined;
  const peers: BatchPeers = { to: [], from: [] };
  for (const { direction, peer } of operation.transfers) {
    if (peer !== ANY_RANK) peers[direction === "send" ? "to" : "from"].push(peer);
  }
  return peers;
}

export class Entry {
  index = 0;
  method: Method = "barrier";
  sequence = 0;
  label = "";
  sync = false;
  dtype: DType | undefined;
  /** Elements of `dtype`, or else bytes. */
  count = 0;
  peer = ANY_RANK;
  /** Set only for a trace. */
  batchPeers: BatchPeers | undefined;
  state: CallState = "completed";
  code: DistErrorCode | undefined;
  /** Times by `now()`, and NaN where it was not read. */
  start = NaN;
  end = NaN;

  /** Keeps no reference to the operation, which would hold on to its buffers. */
  describe(operation: Operation | undefined): void {
    if (operation?.kind === "collective") {
      const { inputs, outputs, receives, dtype } = operation;
      this.label = operation.label;
      this.dtype = inputs.length + outputs.length > 0 ? dtype : undefined;
      const received = receives ? lengthOf(receives) / DTYPE_BYTES[dtype] : countOf(outputs);
      this.count = Math.max(countOf(inputs), received);
      this.peer = ANY_RANK;
    } else if (operation?.kind === "pointToPoint" && operation.transfers.length === 1) {
      const { view, peer } = operation.transfers[0]!;
      this.label = operation.label;
      this.dtype = view.dtype;
      this.count = view.count;
      this.peer = peer;
      if (operation.method === "probe") this.#describeProbe(operation);
    } else {
      this.#describeMessages(operation);
    }
  }

  toRecord(): CallRecord {
    const { index, method, sequence, label, sync, dtype, count, peer, state, code } = this;
    return {
      index,
      method,
      sequence,
      label,
      sync,
      dtype,
      bytes: dtype ? count * DTYPE_BYTES[dtype] : count,
      peer: peer === ANY_RANK ? undefined : peer,
      state,
      code: state === "failed" ? code : undefined,
      startedAt: this.start + CLOCK_TO_EPOCH,
      durationMs: Number.isNaN(this.end) ? undefined : this.end - this.start,
    };
  }

  #describeProbe({ found }: PointToPoint): void {
    this.dtype = found?.dtype;
    this.peer = found?.from ?? this.peer;
  }

  #describeMessages(operation: Exclude<Operation, { kind: "collective" }> | undefined): void {
    this.label = operation?.label ?? "";
    this.dtype = undefined;
    this.count = 0;
    this.peer = ANY_RANK;
    if (operation?.kind === "objects") {
      const { sends, receives, sequence } = operation;
      this.count = Math.max(lengthOf(sends), lengthOf(receives));
      if (sequence === 0) this.peer = (sends[0] ?? receives[0]!).peer;
    } else if (operation) {
      const bytes = { send: 0, recv: 0 };
      for (const { direction, view } of operation.transfers) {
        bytes[direction] += view.count * DTYPE_BYTES[view.dtype];
      }
      this.count = Math.max(bytes.send, bytes.recv);
    }
  }
}
