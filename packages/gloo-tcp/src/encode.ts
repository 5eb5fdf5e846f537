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

export class Encoder {
  readonly #session: NativeSession;
  #record = new Float64Array(256);
  #length = 0;
  #arrays: unknown[] = [];

  constructor(session: NativeSession) {
    this.#session = session;
    session.setRecord(this.#record);
  }

  submit(submit: Submit, group: GroupKey, operation: Operation | Ceremony): number | undefined {
    const arrays: unknown[] = (this.#arrays = []);
    this.#length = 0;
    this.#put(group.low);
    this.#put(group.high);
    this.#put(METHODS.get(operation.method)!);
    this.#put(operation.sequence);
    this.#put(operation.timeoutMs);
    this.#put(operation.label.length);
    if (operation.kind === "collective") this.#putCollective(operation);
    else this.#putParcels(operation);
    // The encoder must not keep the last call's tensors from being collected.
    this.#arrays = NONE as never[];
    return submit(arrays[0], arrays[1], operation.label, arrays);
  }

  #putCollective(operation: Operation & { kind: "collective" }): void {
    const { method, inputs, outputs } = operation;
    const dtype = DTYPES.get(operation.dtype)!;
    this.#put(operation.root);
    this.#put(dtype);
    this.#put(operation.op === "sum" ? 0 : OPS.get(operation.op)!);
    this.#put(operation.factor);
    this.#putViews(inputs, dtype);
    this.#putViews(
      method === "allReduce" || method === "allReduceCoalesced" ? NONE : outputs,
      dtype,
    );
    this.#putNumbers(operation.inputSplits ?? NONE);
    this.#putNumbers(operation.outputSplits ?? NONE);
    this.#put(0);
  }

  #putParcels(operation: Exclude<Operation | Ceremony, { kind: "collective" }>): void {
    this.#put(operation.kind === "objects" ? operation.root : 0);
    this.#put(BYTE);
    // No op, factor, inputs, outputs or splits.
    for (let field = 0; field < 6; field++) this.#put(0);
    switch (operation.kind) {
      case "pointToPoint":
        this.#put(operation.transfers.length);
        for (const { direction, peer, tag, view } of operation.transfers) {
          this.#putAddress(direction === "send", peer, tag);
          this.#putView(view, DTYPES.get(view.dtype)!);
        }
        return;
      case "objects":
        this.#put(operation.receives.length + operation.sends.length);
        for (const { peer } of operation.receives) this.#putObject(false, peer, NO_BYTES);
        for (const { peer, bytes } of operation.sends) this.#putObject(true, peer, bytes);
        return;
      case "ceremony":
        this.#put(0);
    }
  }

  #putAddress(sending: boolean, peer: number, tag: number): void {
    this.#put(sending ? 1 : 0);
    this.#put(peer);
    this.#put(tag);
  }

  #putObject(sending: boolean, peer: number, data: Uint8Array): void {
    this.#putAddress(sending, peer, 0);
    this.#putView(
      { data, device: "cpu", dtype: "uint8", count: data.length, offset: 0, layout: undefined },
      BYTE,
    );
  }

  #putViews(views: readonly View[], dtype: number): void {
    this.#put(views.length);
    for (let i = 0; i < views.length; i++) this.#putView(views[i]!, dtype);
  }

  #putView({ data, count, offset, layout }: View, dtype: number): void {
    if (count > 0) this.#arrays.push(data);
    this.#put(dtype);
    this.#put(count);
    this.#put(offset);
    this.#put(layout ? layout.shape.length : 0);
    layout?.shape.forEach((length, axis) => {
      this.#put(length);
      this.#put(layout.strides[axis]!);
    });
  }

  #putNumbers(numbers: readonly number[]): void {
    this.#put(numbers.length);
    for (let i = 0; i < numbers.length; i++) this.#put(numbers[i]!);
  }

  #put(value: number): void {
    if (this.#length === this.#record.length) this.#grow();
    this.#record[this.#length++] = value;
  }

  #grow(): void {
    const larger = new Float64Array(2 * this.#record.length);
    larger.set(this.#record);
    this.#session.setRecord(larger);
    this.#record = larger;
  }
}
