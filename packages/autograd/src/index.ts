// `@rankwise/autograd`: the parts that know no framework, and the interface that adapts one.
export type { Adapter, AutodiffAdapter, Elements, Recorded, Shape } from "./adapter.js";
export { Collectives } from "./rules/collectives.js";
export type {
  AxisOptions,
  CollectiveOptions,
  MessageOptions,
  ReductionOptions,
  RowSplitsOptions,
  ShapesOptions,
} from "./rules/options.js";
