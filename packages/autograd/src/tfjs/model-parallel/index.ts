// Tensor, sequence and pipeline parallelism, as `@rankwise/autograd/tfjs` exports them.
export { vocabParallelCrossEntropy } from "./layers/cross-entropy.js";
export type { CrossEntropyOptions } from "./layers/cross-entropy.js";
export { parallelDropout } from "./layers/dropout.js";
export type { DropoutOptions } from "./layers/dropout.js";
export { VocabParallelEmbedding } from "./layers/embedding.js";
export type { EmbeddingOptions } from "./layers/embedding.js";
export type { ParallelLayer } from "./layers/layer.js";
export { LayerNorm } from "./layers/layer-norm.js";
export type { LayerNormOptions } from "./layers/layer-norm.js";
export { ColumnParallelLinear, RowParallelLinear, RowShardedLinear } from "./layers/linear.js";
export type {
  ColumnParallelOptions,
  LinearOptions,
  ParallelLinear,
  RowParallelOptions,
} from "./layers/linear.js";
export {
  copyToTensorParallelRegion,
  gatherFromSequenceParallelRegion,
  gatherFromTensorParallelRegion,
  reduceFromTensorParallelRegion,
  reduceScatterToSequenceParallelRegion,
  scatterToSequenceParallelRegion,
  scatterToTensorParallelRegion,
} from "./mappings.js";
export { Parameter } from "./parameter.js";
export type { ParameterOptions } from "./parameter.js";
export type { Microbatch, PipelineMesh, PipelineOptions, Stage } from "./pipeline/model.js";
export { Pipeline } from "./pipeline/pipeline.js";
export type { PipelineGradients, StepResult } from "./pipeline/pipeline.js";
export { checkpointActivations } from "./recompute.js";
