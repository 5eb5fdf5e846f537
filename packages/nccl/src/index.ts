// `@rankwise/nccl`: the GPU backend, its tensors, and what it finds on this host.
export { nccl } from "./backend.js";
export type { NcclOptions } from "./backend.js";
export { CudaTensor } from "./cuda-tensor.js";
export type { DeviceOptions, HostArray, WrapOptions } from "./cuda-tensor.js";
export { ncclInfo } from "./libraries.js";
export type { NcclInfo } from "./libraries.js";
