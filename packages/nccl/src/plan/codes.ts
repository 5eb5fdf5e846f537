// The numbers that stand for NCCL's data types and reductions, and for the addon's steps.

/** `ncclDataType_t`. */
export const NCCL_TYPES = {
  int8: 0,
  uint8: 1,
  int32: 2,
  uint32: 3,
  int64: 4,
  uint64: 5,
  float16: 6,
  float32: 7,
  float64: 8,
  bfloat16: 9,
} as const;

/** `ncclRedOp_t`. */
export const NCCL_OPS = { sum: 0, prod: 1, max: 2, min: 3, avg: 4 } as const;

/** `Job::kPremulSum`. */
export const PREMUL_SUM = -1;

/** `NcclStep::Function`. */
export const FUNCTIONS = {
  allReduce: 0,
  reduce: 1,
  reduceScatter: 2,
  broadcast: 3,
  allGather: 4,
  send: 5,
  recv: 6,
} as const;

/** `Step` of native/job.cc. */
export const STEPS = { part: 0, hostRead: 1, before: 2, call: 3, after: 4, hostWrite: 5 } as const;

/** `Part::Kind`. */
export const PARTS = {
  collective: 0,
  loopback: 1,
  send: 2,
  recv: 3,
  eagerSend: 4,
  eagerRecv: 5,
} as const;

/** `Job::Region`. */
export const REGIONS = { nowhere: 0, scratch: 1, pinned: 2, message: 3, firstTensor: 4 } as const;

/** `Copy::kMaxAxes`. */
export const MAX_AXES = 16;
