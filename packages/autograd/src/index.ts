// `@rankwise/autograd`: the parts that know no framework, and the interface that adapts one.
export type { Adapter, AutodiffAdapter, Elements, Recorded, Shape } from "./adapter.js";
export { averageMetrics, averageTensors } from "./data-parallel/average.js";
export type { AverageOptions } from "./data-parallel/average.js";
export { distributedSampler } from "./data-parallel/sampler.js";
export type { Sampler, SamplerOptions } from "./data-parallel/sampler.js";
export { Collectives } from "./rules/collectives.js";
export type {
  AxisOptions,
  CollectiveOptions,
  MessageOptions,
  ReductionOptions,
  RowSplitsOptions,
  ShapesOptions,
} from "./rules/options.js";
export { drawSchedule } from "./pipeline/draw.js";
export { pipelineSchedule } from "./pipeline/schedule.js";
export type { PipelineAction, PipelineSize, Schedule, ScheduleName } from "./pipeline/schedule.js";
