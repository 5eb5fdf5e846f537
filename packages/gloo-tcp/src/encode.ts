// Writes an operation as the numbers that native/binding/call_reader.h reads.
import type { DType } from "@rankwise/core";
import type { Method, Operation, ReduceOpName, View } from "@rankwise/core/backend";
import type { NativeSession, Submit } from "./native.js";

/** A step in a group's life that the engine runs like an operation. */
export interface Ceremony {
  readonly kind: "ceremony";
  readonly method: "connect" | "close";
  readonly sequence: 0;
  readonly label: "";
  readonly timeoutMs: number;
}

/** A group's id in the two halves that a double can hold. */
export interface GroupKey {
  readonly low: number;
  readonly high: number;
}

const numbered = <Name extends string>(...names: Name[]): ReadonlyMap<Name, number> =>
  new Map(names.map((name, index) => [name, index]));

// In the order of the enums in native/engine/call.h.
// oxfmt-ignore
const DTYPES = numbered<DType>(
  "float32", "float64", "float16", "bfloat16", "int8", "uint8", "int16", "uint16", "int32", "uint32",
  "int64", "uint64", "bool",
);
// oxfmt-ignore
const OPS = numbered<ReduceOpName>(
  "sum", "avg", "product", "min", "max", "band", "bor", "bxor", "premulSum",
);
// oxfmt-ignore
const METHODS = numbered<Method | Ceremony["method"]>(
  "allReduce", "allReduceCoalesced", "reduce", "broadcast", "allGather", "allGatherSingle", "gather",
  "scatter", "reduceScatter", "reduceScatterSingle", "allToAll", "allToAllSingle", "barrier",
  "broadcastObject", "allGatherObject", "gatherObject", "scatterObject", "sendObject", "recvObject",
  "send", "recv", "batchSendRecv", "connect", "close",
);

const BYTE = DTYPES.get("uint8")!;
const NO_BYTES = new Uint8Array(0);
const NONE: readonly never[] = [];
/** The fields that every record has, with each list empty. */
const FIXED_FIELDS = 15;

/** A `put` that takes a position to write at gives the next one. */
export class Encoder {
  readonly #session: NativeSession;
  #record = new Float64Array(256);
  // The arrays of the call being written. Most calls have two at most, and need no list.
  #first: unknown;
  #second: unknown;
  #extras: unknown[] | undefined;

  constructor(session: NativeSession) {
    this.#session = session;
    session.setRecord(this.#record);
  }

  submit(submit: Submit, group: GroupKey, operation: Operation | Ceremony): number | undefined {
    const { label } = operation;
    const record = this.#record;
    record[0] = group.low;
    record[1] = group.high;
    record[2] = METHODS.get(operation.method)!;
    record[3] = operation.sequence;
    record[4] = operation.timeoutMs;
    record[5] = label.length;
    if (label.length > 0) this.#extras = [label];
    if (operation.kind === "collective") this.#putCollective(operation);
    else this.#putParcels(operation);

    const first = this.#first;
    const second = this.#second;
    const extras = this.#extras;
    // The encoder must not keep the last call's tensors from being collected.
    this.#first = this.#second = this.#extras = undefined;
    return submit(first, second, extras);
  }

  #putCollective(operation: Operation & { kind: "collective" }): void {
    const { method, inputs, outputs } = operation;
    const dtype = DTYPES.get(operation.dtype)!;
    const record = this.#record;
    record[6] = operation.root;
    record[7] = dtype;
    record[8] = operation.op === "sum" ? 0 : OPS.get(operation.op)!;
    record[9] = operation.factor;
    const inPlace = method === "allReduce" || method === "allReduceCoalesced";
    let at = this.#putViews(10, inputs, dtype);
    at = this.#putViews(at, inPlace ? NONE : outputs, dtype);
    at = this.#putNumbers(at, operation.inputSplits);
    at = this.#putNumbers(at, operation.outputSplits);
    this.#record[at] = 0;
  }

  #putParcels(operation: Exclude<Operation | Ceremony, { kind: "collective" }>): void {
    const record = this.#record;
    record[6] = operation.kind === "objects" ? operation.root : 0;
    record[7] = BYTE;
    // No op, factor, inputs, outputs or splits.
    record[8] = record[9] = record[10] = record[11] = record[12] = record[13] = record[14] = 0;
    let at = FIXED_FIELDS;
    if (operation.kind === "pointToPoint") {
      const { transfers } = operation;
      record[14] = transfers.length;
      for (let i = 0; i < transfers.length; i++) {
        const { direction, peer, tag, view } = transfers[i]!;
        at = this.#putParcel(at, direction === "send", peer, tag, view);
      }
    } else if (operation.kind === "objects") {
      record[14] = operation.receives.length + operation.sends.length;
      for (const { peer } of operation.receives)
        at = this.#putParcel(at, false, peer, 0, viewOfBytes(NO_BYTES));
      for (const { peer, bytes } of operation.sends)
        at = this.#putParcel(at, true, peer, 0, viewOfBytes(bytes));
    }
  }

  #putParcel(at: number, sending: boolean, peer: number, tag: number, view: View): number {
    const record = this.#room(at + 3);
    record[at] = sending ? 1 : 0;
    record[at + 1] = peer;
    record[at + 2] = tag;
    return this.#putView(at + 3, view, DTYPES.get(view.dtype)!);
  }

  #putViews(at: number, views: readonly View[], dtype: number): number {
    this.#record[at++] = views.length;
    for (let i = 0; i < views.length; i++) at = this.#putView(at, views[i]!, dtype);
    return at;
  }

  #putView(at: number, { data, count, offset, layout }: View, dtype: number): number {
    if (count > 0) this.#addArray(data);
    const record = this.#room(at + 4);
    record[at] = dtype;
    record[at + 1] = count;
    record[at + 2] = offset;
    record[at + 3] = 0;
    return layout ? this.#putLayout(at + 3, layout) : at + 4;
  }

  #putLayout(at: number, { shape, strides }: NonNullable<View["layout"]>): number {
    const record = this.#room(at + 1 + 2 * shape.length);
    record[at++] = shape.length;
    for (const [axis, length] of shape.entries()) {
      record[at++] = length;
      record[at++] = strides[axis]!;
    }
    return at;
  }

  #putNumbers(at: number, numbers: readonly number[] | undefined): number {
    const length = numbers ? numbers.length : 0;
    this.#record[at++] = length;
    if (numbers) this.#room(at + length).set(numbers, at);
    return at + length;
  }

  #addArray(data: unknown): void {
    if (this.#first === undefined) this.#first = data;
    else if (this.#second === undefined) this.#second = data;
    else (this.#extras ??= [""]).push(data);
  }

  /** The record, with room up to `end` and for any fixed fields after that. */
  #room(end: number): Float64Array {
    if (end + FIXED_FIELDS > this.#record.length) this.#grow(2 * (end + FIXED_FIELDS));
    return this.#record;
  }

  #grow(length: number): void {
    const larger = new Float64Array(length);
    larger.set(this.#record);
    this.#session.setRecord(larger);
    this.#record = larger;
  }
}

function viewOfBytes(data: Uint8Array): View {
  return { data, device: "cpu", dtype: "uint8", count: data.length, offset: 0, layout: undefined };
}
