// Writes an operation as the call record of native/include/rankwise.h, in memory that the addon shares.
// Reading the operation's properties through Node-API would cost more than a whole small call.
import type { Collective, ObjectExchange, Operation, Transfer, View } from "@rankwise/core/backend";
import type { Labels } from "./labels.js";
import type { Submit } from "./native.js";
import { LAYOUT, dtypeCode, isInPlace, methodCode, opCode } from "./ops.generated.js";

/** A step in a group's life that the engine runs like an operation. */
export interface LifecycleOperation {
  readonly kind: "lifecycle";
  readonly method: "initProcessGroup" | "close" | "skipped";
  readonly sequence: number;
  readonly label: string;
  readonly device: "cpu";
  readonly timeoutMs: number;
}

export const lifecycle = (
  method: LifecycleOperation["method"],
  timeoutMs: number,
): LifecycleOperation => ({
  kind: "lifecycle",
  method,
  sequence: 0,
  label: "",
  device: "cpu",
  timeoutMs,
});

/** Where a record goes: a group, by the two halves of its id, and that group's engine. */
export interface Destination {
  readonly idLow: number;
  readonly idHigh: number;
  readonly labels: Labels;
  readonly submit: Submit;
}

// V8 takes a module's own constants as given, so a store to one of these arrays is one instruction.
const { Call: CALL, View: VIEW } = LAYOUT;
/** It has room for two contiguous views. The addon has copied it by the time `submit` returns. */
export const RECORD = new ArrayBuffer(CALL.end + 2 * VIEW.end);
const BYTES = new Uint8Array(RECORD);
const HALVES = new Uint16Array(RECORD);
const WORDS = new Int32Array(RECORD);
const FLOATS = new Float64Array(RECORD);
const HEAD = BYTES.subarray(0, CALL.end);
const FIRST_VIEW = BYTES.subarray(CALL.end, CALL.end + VIEW.end);

WORDS[CALL.size / 4] = CALL.end;

const READ = 1;
const WRITTEN = 2;
const UINT8 = dtypeCode("uint8");
const SUM = opCode("sum");

const highWord = (integer: number): number => (integer < 0x40000000 ? 0 : integer / 2 ** 32);

/** Writes the record and submits it. `job` is 0 unless a data plane moves the data. */
export function submitRecord(
  to: Destination,
  operation: Operation | LifecycleOperation,
  blocking: boolean,
  job: number,
): number | undefined {
  const { method, sequence, timeoutMs, label } = operation;
  HALVES[CALL.label / 2] = label === "" ? 0 : to.labels.numberOf(label);
  WORDS[CALL.group / 4] = to.idLow;
  WORDS[CALL.group / 4 + 1] = to.idHigh;
  WORDS[CALL.sequence / 4] = sequence;
  WORDS[CALL.sequence / 4 + 1] = highWord(sequence);
  FLOATS[CALL.timeoutMs / 8] = timeoutMs;
  WORDS[CALL.job / 4] = job;
  BYTES[CALL.onDevice] = job !== 0 && operation.device !== "cpu" ? 1 : 0;
  BYTES[CALL.method] = methodCode(method);
  BYTES[CALL.blocking] = blocking ? 1 : 0;
  if (operation.kind === "collective") return submitCollective(to.submit, operation);

  BYTES[CALL.dtype] = UINT8;
  BYTES[CALL.op] = SUM;
  WORDS[CALL.inputCount / 4] = 0;
  if (operation.kind === "objects") return submitObjects(to.submit, operation);
  WORDS[CALL.root / 4] = 0;
  return submitTransfers(to.submit, operation.kind === "lifecycle" ? [] : operation.transfers);
}

function submitCollective(submit: Submit, operation: Collective): number | undefined {
  const { inputs, outputs } = operation;
  const dtype = dtypeCode(operation.dtype);
  WORDS[CALL.root / 4] = operation.root;
  BYTES[CALL.dtype] = dtype;
  BYTES[CALL.op] = opCode(operation.op);
  FLOATS[CALL.factor / 8] = operation.factor;
  WORDS[CALL.inputCount / 4] = inputs.length;
  if (operation.receives !== undefined) return submitVarying(submit, operation);

  const inPlace = outputs.length > 0 && isInPlace(operation.method);
  const count = inputs.length + (inPlace ? 0 : outputs.length);
  if (count > 2 || operation.inputSplits !== undefined || operation.outputSplits !== undefined) {
    return submitLongCollective(submit, operation, inPlace);
  }
  let first: unknown;
  let second: unknown;
  for (let index = 0; index < count; index++) {
    const isInput = index < inputs.length;
    const view = isInput ? inputs[index]! : outputs[index - inputs.length]!;
    if (view.layout !== undefined) return submitLongCollective(submit, operation, inPlace);
    putView(index, view, index === 0 ? dtype : dtypeCode(view.dtype), 0, 0, 0);
    if (index === 0) first = view.data;
    else second = view.data;
  }
  WORDS[CALL.viewCount / 4] = count;
  WORDS[CALL.recordSize / 4] = CALL.end + count * VIEW.end;
  return submit(first, second);
}

function submitTransfers(submit: Submit, transfers: readonly Transfer[]): number | undefined {
  if (transfers.length !== 1 || transfers[0]!.view.layout !== undefined) {
    return submitLong(submit, transfers.map(entryOfTransfer));
  }
  const { direction, peer, tag, view } = transfers[0]!;
  putView(0, view, dtypeCode(view.dtype), direction === "send" ? READ : WRITTEN, peer, tag);
  WORDS[CALL.viewCount / 4] = 1;
  WORDS[CALL.recordSize / 4] = CALL.end + VIEW.end;
  return submit(view.data, undefined);
}

function putView(
  index: number,
  { offset, count }: View,
  dtype: number,
  access: number,
  peer: number,
  tag: number,
): void {
  const at = (CALL.end + index * VIEW.end) >> 2;
  WORDS[at + VIEW.data / 4] = offset;
  WORDS[at + VIEW.data / 4 + 1] = highWord(offset);
  WORDS[at + VIEW.count / 4] = count;
  WORDS[at + VIEW.count / 4 + 1] = highWord(count);
  WORDS[at + VIEW.peer / 4] = peer;
  WORDS[at + VIEW.tag / 4] = tag;
  BYTES[4 * at + VIEW.dtype] = dtype;
  BYTES[4 * at + VIEW.access] = access;
}

// A record that does not fit `RECORD` is put together in an array of its own.

interface Entry {
  readonly view: View;
  readonly access: number;
  readonly peer: number;
  readonly tag: number;
  readonly splits: readonly number[] | undefined;
}

const entryOf = (
  view: View,
  access: number,
  splits?: readonly number[],
  peer = 0,
  tag = 0,
): Entry => ({ view, access, peer, tag, splits });

const entryOfTransfer = ({ direction, peer, tag, view }: Transfer): Entry =>
  entryOf(view, direction === "send" ? READ : WRITTEN, undefined, peer, tag);

function submitLongCollective(
  submit: Submit,
  { inputs, outputs, inputSplits, outputSplits }: Collective,
  inPlace: boolean,
): number | undefined {
  return submitLong(submit, [
    ...inputs.map((view) => entryOf(view, 0, inputSplits)),
    ...(inPlace ? [] : outputs.map((view) => entryOf(view, 0, outputSplits))),
  ]);
}

const viewOfBytes = (data: Uint8Array): View => ({
  data,
  device: "cpu",
  dtype: "uint8",
  count: data.length,
  offset: 0,
  layout: undefined,
});

const NOTHING = viewOfBytes(new Uint8Array(0));

function submitObjects(submit: Submit, operation: ObjectExchange): number | undefined {
  const { root, tag, sends, receives } = operation;
  WORDS[CALL.root / 4] = root;
  const transfers: Transfer[] = receives.map(({ peer }) => ({
    direction: "recv",
    peer,
    tag,
    view: NOTHING,
  }));
  for (const { peer, bytes } of sends)
    transfers.push({ direction: "send", peer, tag, view: viewOfBytes(bytes) });
  return submitTransfers(submit, transfers);
}

/** To the engine it is an exchange of objects that have a dtype. */
function submitVarying(
  submit: Submit,
  { inputs, receives, dtype }: Collective,
): number | undefined {
  const empty = { ...NOTHING, dtype };
  return submitLong(submit, [
    ...receives!.map(({ peer }) => entryOf(empty, WRITTEN, undefined, peer)),
    ...receives!.map(({ peer }) => entryOf(inputs[peer] ?? inputs[0]!, READ, undefined, peer)),
  ]);
}

/** The view's axes, and then where each of its blocks starts. */
function layoutOf({ view: { layout }, splits }: Entry): number[] {
  const numbers = layout?.shape.flatMap((length, axis) => [length, layout.strides[axis]!]) ?? [];
  if (splits) numbers.push(0);
  for (const count of splits ?? []) numbers.push(numbers.at(-1)! + count);
  return numbers;
}

function submitLong(submit: Submit, entries: readonly Entry[]): number | undefined {
  const layouts = entries.map(layoutOf);
  let end = CALL.end + entries.length * VIEW.end;
  const size = layouts.reduce((bytes, { length }) => bytes + 8 * length, end);
  const record = Buffer.allocUnsafe(size);
  WORDS[CALL.viewCount / 4] = entries.length;
  // This tells the addon to look for the record in its second argument.
  WORDS[CALL.recordSize / 4] = 0;
  record.set(HEAD);
  record.writeUInt32LE(size, CALL.recordSize);
  entries.forEach(({ view, access, peer, tag, splits }, index) => {
    const at = CALL.end + index * VIEW.end;
    putView(0, view, dtypeCode(view.dtype), access, peer, tag);
    record.set(FIRST_VIEW, at);
    record.writeUInt32LE(end - at, at + VIEW.layout);
    record[at + VIEW.axisCount] = view.layout?.shape.length ?? 0;
    record[at + VIEW.isSplit] = splits ? 1 : 0;
    for (const number of layouts[index]!) end = record.writeBigInt64LE(BigInt(number), end);
  });
  return submit(
    entries.map(({ view }) => view.data),
    record,
  );
}
