// Written by `npm run generate` from native/ops.def. Edit that instead.

export const METHODS = [
  "allReduce",
  "allReduceCoalesced",
  "reduce",
  "broadcast",
  "allGather",
  "allGatherSingle",
  "gather",
  "scatter",
  "reduceScatter",
  "reduceScatterSingle",
  "allToAll",
  "allToAllSingle",
  "barrier",
  "broadcastObject",
  "allGatherObject",
  "gatherObject",
  "scatterObject",
  "sendObject",
  "recvObject",
  "send",
  "recv",
  "batchSendRecv",
  "scan",
  "scanExclusive",
  "allReduceWithIndex",
  "allGatherVarying",
  "allToAllVarying",
  "allToAllObject",
  "probe",
  "messages",
] as const;

export const DTYPES = [
  "float32",
  "float64",
  "float16",
  "bfloat16",
  "int8",
  "uint8",
  "int16",
  "uint16",
  "int32",
  "uint32",
  "int64",
  "uint64",
  "bool",
] as const;

export const OPS = [
  "sum",
  "avg",
  "product",
  "min",
  "max",
  "band",
  "bor",
  "bxor",
  "premulSum",
] as const;

export const FAILURE_CODES = [
  "ERR_DIST_MISMATCH",
  "ERR_DIST_PEER_LOST",
  "ERR_DIST_TIMEOUT",
  "ERR_DIST_ABORTED",
  "ERR_DIST_BACKEND",
] as const;

/** Offsets in bytes. */
export const LAYOUT = {
  Call: {
    size: 0,
    recordSize: 4,
    group: 8,
    sequence: 16,
    timeoutMs: 32,
    factor: 40,
    root: 48,
    job: 52,
    viewCount: 56,
    inputCount: 60,
    label: 64,
    method: 66,
    dtype: 67,
    op: 68,
    onDevice: 69,
    blocking: 70,
    end: 72,
  },
  View: {
    data: 0,
    count: 8,
    peer: 16,
    tag: 20,
    layout: 24,
    dtype: 28,
    access: 29,
    axisCount: 30,
    isSplit: 31,
    end: 32,
  },
} as const;

export const isInPlace = (method: string): boolean =>
  method === "allReduce" || method === "allReduceCoalesced" || method === "reduce" || method === "scan" || method === "scanExclusive" || method === "allReduceWithIndex";

export function methodCode(name: (typeof METHODS)[number] | "initProcessGroup" | "close" | "skipped"): number {
  switch (name) {
    case "allReduce":
      return 0;
    case "allReduceCoalesced":
      return 1;
    case "reduce":
      return 2;
    case "broadcast":
      return 3;
    case "allGather":
      return 4;
    case "allGatherSingle":
      return 5;
    case "gather":
      return 6;
    case "scatter":
      return 7;
    case "reduceScatter":
      return 8;
    case "reduceScatterSingle":
      return 9;
    case "allToAll":
      return 10;
    case "allToAllSingle":
      return 11;
    case "barrier":
      return 12;
    case "broadcastObject":
      return 13;
    case "allGatherObject":
      return 14;
    case "gatherObject":
      return 15;
    case "scatterObject":
      return 16;
    case "sendObject":
      return 17;
    case "recvObject":
      return 18;
    case "send":
      return 19;
    case "recv":
      return 20;
    case "batchSendRecv":
      return 21;
    case "initProcessGroup":
      return 22;
    case "close":
      return 23;
    case "skipped":
      return 24;
    case "scan":
      return 25;
    case "scanExclusive":
      return 26;
    case "allReduceWithIndex":
      return 27;
    case "allGatherVarying":
      return 28;
    case "allToAllVarying":
      return 29;
    case "allToAllObject":
      return 30;
    case "probe":
      return 31;
    case "messages":
      return 32;
  }
}

export function dtypeCode(name: (typeof DTYPES)[number]): number {
  switch (name) {
    case "float32":
      return 0;
    case "float64":
      return 1;
    case "float16":
      return 2;
    case "bfloat16":
      return 3;
    case "int8":
      return 4;
    case "uint8":
      return 5;
    case "int16":
      return 6;
    case "uint16":
      return 7;
    case "int32":
      return 8;
    case "uint32":
      return 9;
    case "int64":
      return 10;
    case "uint64":
      return 11;
    case "bool":
      return 12;
  }
}

export function opCode(name: (typeof OPS)[number]): number {
  switch (name) {
    case "sum":
      return 0;
    case "avg":
      return 1;
    case "product":
      return 2;
    case "min":
      return 3;
    case "max":
      return 4;
    case "band":
      return 5;
    case "bor":
      return 6;
    case "bxor":
      return 7;
    case "premulSum":
      return 8;
  }
}
