// `@rankwise/autograd/tfjs`: differentiable collectives and parallel training for TensorFlow.js.
export { CheckpointError } from "../checkpoint/error.js";
export type { CheckpointErrorCode } from "../checkpoint/error.js";
export type { Collectives } from "../rules/collectives.js";
export type { CheckpointOptions } from "./checkpoint/contents.js";
export { loadCheckpoint, saveCheckpoint } from "./checkpoint/index.js";
export type { SaveOptions } from "./checkpoint/index.js";
export { syncBatchNormalization } from "./data-parallel/batch-normalization.js";
export type { SyncBatchNormalizationOptions } from "./data-parallel/batch-normalization.js";
export type { FitCallback, FitCallbackOptions } from "./data-parallel/fit-callback.js";
export { distributedOptimizer } from "./data-parallel/optimizer.js";
export type { DistributedOptimizer } from "./data-parallel/distributed-optimizer.js";
export type { DistributedOptimizerOptions } from "./data-parallel/options.js";
export { differentiable } from "./differentiable.js";
export type { Differentiable } from "./differentiable.js";
export { patchWasmBackend } from "./wasm/index.js";
export * from "./model-parallel/index.js";
