// `@rankwise/nccl`: the GPU backend, its tensors, streams and kernels, and what it finds on this host.
export { nccl } from "./backend.js";
export type { NcclOptions } from "./backend.js";
export { CudaKernel } from "./cuda-kernel.js";
export type { KernelArgument, LaunchOptions, LaunchSize } from "./cuda-kernel.js";
export { CudaStream } from "./cuda-stream.js";
export type { WrapStreamOptions } from "./cuda-stream.js";
export { CudaTensor } from "./cuda-tensor.js";
export type { DeviceOptions, HostArray, WrapOptions } from "./cuda-tensor.js";
export { ncclInfo } from "./libraries.js";
export type { NcclInfo } from "./libraries.js";
