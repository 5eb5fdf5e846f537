// A backend for a group of one, where every call is a copy, on the host or on a pretend device.
import { pack, unpack } from "@rankwise/core/backend";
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

function collective({ inputs, outputs, dtype, factor }) {
  outputs.forEach((output, index) => {
    const { buffer } = pack(onHost(inputs[index]));
    const result = factor === 1 ? buffer : SCALE[dtype](buffer, (value) => value * factor).buffer;
    unpack(new Uint8Array(result), onHost(output));
  });
}

function communicator(log, intercept) {
  const mail = new Map();
  const post = (key, bytes) => mail.set(key, [...(mail.get(key) ?? []), bytes]);
  const execute = (operation) => {
    if (operation.kind === "collective") return collective(operation);
    for (const { bytes } of operation.sends ?? []) post("object", bytes);
    for (const receive of operation.receives ?? []) receive.bytes = mail.get("object").shift();
    for (const { direction, tag, view } of operation.transfers ?? []) {
      if (direction === "send") post(tag, pack(onHost(view)));
    }
    for (const { direction, tag, view } of operation.transfers ?? []) {
      if (direction === "recv") unpack(mail.get(tag).shift(), onHost(view));
    }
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
