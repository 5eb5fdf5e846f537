// A backend for a group of one, where every call is a copy, on the host or on a pretend device.
import { ANY_TAG, pack, unpack } from "@rankwise/core/backend";
import {
  DistError,
  fromBfloat16,
  fromFloat16,
  initProcessGroup,
  toBfloat16,
  toFloat16,
} from "@rankwise/core";

/** A device tensor whose memory is really a host array. */
export class PretendTensor {
  static #nextAddress = 1n << 40n;

  constructor(host, dtype, device = "pretend") {
    Object.assign(this, { host, dtype, device, length: host.length });
    this.address = PretendTensor.#nextAddress;
    PretendTensor.#nextAddress += BigInt(host.byteLength);
  }
}

const onHost = (view) => (view.device === "cpu" ? view : { ...view, data: view.data.host });

const SCALE = {
  float32: (buffer, times) => new Float32Array(buffer).map(times),
  float64: (buffer, times) => new Float64Array(buffer).map(times),
  float16: (buffer, times) => toFloat16(fromFloat16(new Uint16Array(buffer)).map(times)),
  bfloat16: (buffer, times) => toBfloat16(fromBfloat16(new Uint16Array(buffer)).map(times)),
};

function collective({ inputs, outputs, receives, dtype, factor }) {
  if (receives) receives[0].bytes = pack(inputs[0]);
  outputs.forEach((output, index) => {
    const { buffer } = pack(onHost(inputs[index]));
    const result = factor === 1 ? buffer : SCALE[dtype](buffer, (value) => value * factor).buffer;
    unpack(new Uint8Array(result), onHost(output));
  });
}

/** Messages in the order sent. Nothing waits: a probe or a listener that finds none gives up. */
class Mailbox {
  #messages = [];
  post = (message) => this.#messages.push(message);
  peek = (tag) => this.#messages.find((message) => tag === ANY_TAG || tag === message.tag);

  take(tag) {
    const message = this.peek(tag);
    this.#messages = this.#messages.filter((other) => other !== message);
    return message;
  }
}

function exchangeObjects(operation, mailbox) {
  const { tag, sends, receives } = operation;
  for (const { bytes } of sends) mailbox.post({ tag, bytes });
  const message = receives.length > 0 && mailbox.take(tag);
  if (!message) return;
  operation.tag = message.tag;
  Object.assign(receives[0], { peer: 0, bytes: message.bytes });
}

function probe(operation, mailbox) {
  const { tag, view } = mailbox.peek(operation.transfers[0].tag) ?? {};
  if (view) operation.found = { from: 0, tag, dtype: view.dtype, length: view.count };
}

function transfer({ transfers }, mailbox) {
  for (const { direction, tag, view } of transfers) {
    if (direction === "send") mailbox.post({ tag, view, bytes: pack(onHost(view)) });
  }
  for (const { direction, tag, view } of transfers) {
    if (direction === "recv") unpack(mailbox.take(tag).bytes, onHost(view));
  }
}

function communicator(log, intercept) {
  const [objects, tensors] = [new Mailbox(), new Mailbox()];
  const execute = (operation) => {
    if (operation.kind === "collective") collective(operation);
    else if (operation.kind === "objects") exchangeObjects(operation, objects);
    else (operation.method === "probe" ? probe : transfer)(operation, tensors);
  };
  const run = (operation) => {
    log.push(operation);
    intercept(operation, () => execute(operation));
  };
  return {
    run,
    start: run,
    skip: (sequence, reason) => void log.push({ skipped: sequence, reason }),
    subgroup: () => communicator(log, intercept),
    fail() {},
    close: () => ({ done: Promise.resolve(), waitSync() {} }),
  };
}

export const unsupported = () => new DistError("ERR_DIST_UNSUPPORTED", "not on this backend");

/** `intercept(operation, execute)` stands around each call; `log` lists what the backend was given. */
export function solo({ name = "solo", devices = ["cpu"], intercept = (_, run) => run() } = {}) {
  const log = [];
  return {
    name,
    devices,
    interfaceVersion: 1,
    log,
    connect: async () => communicator(log, intercept),
  };
}

// oxfmt-ignore
const METHODS = [
  "allReduce", "allReduceCoalesced", "reduce", "broadcast", "allGather", "allGatherSingle", "gather",
  "scatter", "reduceScatter", "reduceScatterSingle", "allToAll", "allToAllSingle", "barrier",
  "broadcastObject", "allGatherObject", "gatherObject", "scatterObject", "sendObject", "recvObject",
  "send", "recv", "batchSendRecv", "scan", "allReduceWithIndex", "allGatherVarying",
  "allToAllVarying", "allToAllObject", "probe", "messages",
];

/** `solo` is a backend of version 0.1.0. This one has all newer methods but the exclusive scan. */
export const newerSolo = (options) => ({ ...solo(options), capabilities: { methods: METHODS } });

export const openGroup = (backend = solo()) => initProcessGroup({ backend, rank: 0, worldSize: 1 });

/** A backend whose async calls stay pending until `finish()`. */
export function deferred() {
  const backend = solo();
  let finish;
  const done = new Promise((resolve) => (finish = resolve));
  const start = () => ({ done, waitSync() {} });
  const connect = async () => ({ ...(await backend.connect()), start });
  return { backend: { ...backend, connect }, finish };
}
