// Writes an operation as the numbers that native/binding/call_reader.h reads.
import type { DType } from "@rankwise/core";
import type {
  Collective,
  Method,
  Operation,
  ReduceOpName,
  Transfer,
  View,
} from "@rankwise/core/backend";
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

const NO_BYTES = new Uint8Array(0);
const NO_VIEWS: readonly View[] = [];

// What follows a record's head. Most calls are plain: unlabelled, with at most one contiguous tensor
// a side. Those take fixed places, which saves a fifth of such a call's time.
const PLAIN_COLLECTIVE = 0;
const PLAIN_TRANSFER = 1;
const LISTS = 2;
const HEAD_LENGTH = 10;
/** The count of a plain collective's side that has no tensor. */
const ABSENT = -1;

const isPlain = (views: readonly View[]): boolean =>
  views.length === 0 || (views.length === 1 && views[0]!.layout === undefined);

/** An allReduce's outputs are its inputs, and the engine needs them only once. */
const outputsOf = ({ method, outputs }: Collective): readonly View[] =>
  method === "allReduce" || method === "allReduceCoalesced" ? NO_VIEWS : outputs;

export class Encoder {
  readonly #session: NativeSession;
  #record = new Float64Array(256);
  // The names whose numbers the record holds. They seldom change, and looking them up is slow.
  #method = "";
  #dtype = "";

  constructor(session: NativeSession) {
    this.#session = session;
    session.setRecord(this.#record);
  }

  submit(submit: Submit, group: GroupKey, operation: Operation | Ceremony): number | undefined {
    const { method } = operation;
    const record = this.#record;
    record[0] = group.low;
    record[1] = group.high;
    record[2] = operation.sequence;
    record[3] = operation.timeoutMs;
    if (method !== this.#method) record[4] = METHODS.get((this.#method = method))!;

    if (operation.kind === "collective") {
      const { inputs, op } = operation;
      const outputs = outputsOf(operation);
      this.#putDType(operation.dtype);
      record[6] = operation.root;
      record[7] = op === "sum" ? 0 : OPS.get(op)!;
      record[8] = operation.factor;
      const hasSplits = operation.inputSplits !== undefined || operation.outputSplits !== undefined;
      if (operation.label === "" && !hasSplits && isPlain(inputs) && isPlain(outputs)) {
        record[9] = PLAIN_COLLECTIVE;
        return submit(putPlain(record, 10, inputs), putPlain(record, 12, outputs));
      }
    } else {
      this.#putDType("uint8");
      record[6] = operation.kind === "objects" ? operation.root : 0;
      record[7] = record[8] = 0;
      if (operation.kind === "pointToPoint" && method !== "batchSendRecv") {
        const { peer, tag, view } = operation.transfers[0]!;
        if (operation.label === "" && view.layout === undefined) {
          record[9] = PLAIN_TRANSFER;
          record[10] = view.count;
          record[11] = view.offset;
          record[12] = DTYPES.get(view.dtype)!;
          record[13] = peer;
          record[14] = tag;
          return submit(view.data, undefined);
        }
      }
    }
    return this.#submitLists(submit, operation);
  }

  #putDType(dtype: DType): void {
    if (dtype !== this.#dtype) this.#record[5] = DTYPES.get((this.#dtype = dtype))!;
  }

  #submitLists(submit: Submit, operation: Operation | Ceremony): number | undefined {
    const { numbers, arrays } = new Lists(operation);
    if (HEAD_LENGTH + numbers.length > this.#record.length) {
      const larger = new Float64Array(2 * (HEAD_LENGTH + numbers.length));
      larger.set(this.#record);
      this.#session.setRecord((this.#record = larger));
    }
    this.#record[9] = LISTS;
    this.#record.set(numbers, HEAD_LENGTH);
    return submit(arrays, operation.label);
  }
}

/** Gives the tensor's array, if there is one. */
function putPlain(record: Float64Array, at: number, views: readonly View[]): unknown {
  if (views.length === 0) {
    record[at] = ABSENT;
    return undefined;
  }
  const { data, count, offset } = views[0]!;
  record[at] = count;
  record[at + 1] = offset;
  return data;
}

/** Any call's inputs, outputs, splits of each and parcels. Each list starts with its length. */
class Lists {
  readonly numbers: number[] = [];
  /** Of the views that have elements, in order. */
  readonly arrays: unknown[] = [];

  constructor(operation: Operation | Ceremony) {
    if (operation.kind === "collective") {
      for (const views of [operation.inputs, outputsOf(operation)]) {
        this.numbers.push(views.length);
        for (const view of views) this.#addView(view);
      }
      for (const splits of [operation.inputSplits ?? [], operation.outputSplits ?? []]) {
        this.numbers.push(splits.length);
        for (const count of splits) this.numbers.push(count);
      }
      this.numbers.push(0);
      return;
    }
    const parcels = parcelsOf(operation);
    this.numbers.push(0, 0, 0, 0, parcels.length);
    for (const { direction, peer, tag, view } of parcels) {
      this.numbers.push(direction === "send" ? 1 : 0, peer, tag);
      this.#addView(view);
    }
  }

  #addView({ data, dtype, count, offset, layout }: View): void {
    if (count > 0) this.arrays.push(data);
    this.numbers.push(DTYPES.get(dtype)!, count, offset, layout?.shape.length ?? 0);
    layout?.shape.forEach((length, axis) => this.numbers.push(length, layout.strides[axis]!));
  }
}

function parcelsOf(operation: Exclude<Operation | Ceremony, Collective>): readonly Transfer[] {
  if (operation.kind === "pointToPoint") return operation.transfers;
  if (operation.kind === "ceremony") return [];
  const parcel = (direction: Transfer["direction"], peer: number, data: Uint8Array): Transfer => ({
    direction,
    peer,
    tag: 0,
    view: { data, device: "cpu", dtype: "uint8", count: data.length, offset: 0, layout: undefined },
  });
  return [
    ...operation.receives.map(({ peer }) => parcel("recv", peer, NO_BYTES)),
    ...operation.sends.map(({ peer, bytes }) => parcel("send", peer, bytes)),
  ];
}
