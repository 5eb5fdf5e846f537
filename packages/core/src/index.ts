// `@rankwise/core`: process groups, tensors and errors.
export type { Backend } from "./backend/backend.js";
export type { WaitingMessage } from "./backend/operation.js";
export type { Message } from "./calls/objects.js";
export type {
  Blocking,
  CallOptions,
  MessagesOptions,
  ProbeOptions,
  ReduceOptions,
  ScanOptions,
  SplitsOptions,
  TagOptions,
  WithIndexOptions,
} from "./calls/options.js";
export type { SendOrRecv } from "./calls/point-to-point.js";
export { DistError } from "./errors.js";
export type { DistErrorCode, DistErrorOptions } from "./errors.js";
export type { GroupOptions, SplitOptions } from "./group/partition.js";
export type { Recovery } from "./group/recovery.js";
export type { GrowOptions } from "./grow/grow.js";
export { initProcessGroup } from "./init.js";
export type { InitOptions } from "./init.js";
export { ProcessGroup } from "./process-group.js";
export type { ArrayOf, Like } from "./process-group.js";
export type { CallEvent, CallRecord, CallState } from "./recorder/call-record.js";
export { premulSum } from "./reduce-op.js";
export type { PremulSum, ReduceOp } from "./reduce-op.js";
export type { ShrinkOptions } from "./shrink/shrink.js";
export type { DType, FloatDType, IntegerArray, IntegerDType, TypedArray } from "./tensor/dtype.js";
export { fromBfloat16, fromFloat16, toBfloat16, toFloat16 } from "./tensor/half.js";
export { tensor } from "./tensor/tensor.js";
export type {
  DeviceStream,
  DeviceTensor,
  DTypeOf,
  Tensor,
  TensorLike,
  TensorOptions,
} from "./tensor/tensor.js";
