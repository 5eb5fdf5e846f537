// Means over the ranks, weighted by their samples: of metrics, and of any framework's gradients.
import type { ProcessGroup } from "@rankwise/core";
import type { Adapter } from "../adapter.js";
import { checkNoOtherOptions, invalidArgument, show } from "../errors.js";
import { total } from "../rules/shapes.js";
import { checkSameModel } from "./model-check.js";
import type { Floats } from "./bucket.js";
import { DEFAULT_BUCKET_BYTES, GradientSums } from "./gradient-sums.js";
import { compareSamplers, hasNewSamplers } from "./sampler-check.js";

export interface AverageOptions {
  /** How many samples this rank's values are the mean of. Defaults to 1; with 0 they are ignored. */
  samples?: number | undefined;
}

export function checkSamples(samples: number): number {
  if (Number.isFinite(samples) && samples >= 0) return samples;
  throw invalidArgument(`samples must be a number of at least 0, but is ${show(samples)}`);
}

function samplesOf(owner: string, { samples = 1, ...others }: AverageOptions): number {
  checkNoOtherOptions(owner, others);
  return checkSamples(samples);
}

/** Each metric's mean over the ranks that report it, the same on all of them. It blocks. */
export function averageMetrics<Name extends string>(
  group: ProcessGroup,
  metrics: Readonly<Record<Name, number>>,
  options: AverageOptions = {},
): Record<Name, number> {
  const samples = samplesOf("averageMetrics", options);
  for (const [name, value] of Object.entries(metrics)) {
    if (typeof value !== "number") {
      throw invalidArgument(`the metric "${name}" must be a number, but is ${show(value)}`);
    }
  }
  const own = { metrics, samples, hasNewSamplers: hasNewSamplers(group) };
  const reports = group.allGatherObjectSync(own, { label: "metrics" });
  if (reports.some((report) => report.hasNewSamplers)) compareSamplers(group);
  const names = new Set(reports.flatMap((report) => Object.keys(report.metrics) as Name[]));
  const means = [...names].map((name) => {
    const counted = reports.filter((report) => report.samples > 0 && name in report.metrics);
    const sum = total(counted.map((report) => report.samples * report.metrics[name]));
    return [name, sum / total(counted.map((report) => report.samples))];
  });
  return Object.fromEntries(means) as Record<Name, number>;
}

/** The mean of each named tensor, in order and in its own precision. It blocks. */
export function averageTensors<T>(
  adapter: Adapter<T, Floats>,
  group: ProcessGroup,
  tensors: readonly (readonly [name: string, tensor: T])[],
  options: AverageOptions = {},
): T[] {
  const samples = samplesOf("averaging", options);
  const parts = tensors.map(([name, x]) => {
    const [values, shape] = [adapter.read(x), adapter.shape(x)];
    return { name, kind: `float${values.BYTES_PER_ELEMENT * 8} [${shape.join()}]`, values, shape };
  });
  checkSameModel(group, {
    parameters: parts.map(({ name, kind }) => ({ name, kind })),
    settings: {},
  });
  const counts = Float64Array.of(samples, Number(hasNewSamplers(group)));
  group.allReduceSync(counts, { label: "samples" });
  const [allSamples, anySamplerIsNew] = counts;
  if (anySamplerIsNew) compareSamplers(group);

  const sizes = parts.map(({ values }) => values.length);
  const Floats = parts.some(({ values }) => values instanceof Float64Array)
    ? Float64Array
    : Float32Array;
  const format = { Floats, sharded: false, compressed: false };
  const sums = new GradientSums(group, sizes, DEFAULT_BUCKET_BYTES, format);
  const weight = samples > 0 ? samples / allSamples! : 0;
  parts.forEach(({ values }, index) => sums.put(index, samples > 0 ? values : undefined, weight));
  sums.finish();
  return parts.map(({ values, shape }, index) => {
    sums.copyOut(index, values);
    return adapter.create(values, shape);
  });
}
