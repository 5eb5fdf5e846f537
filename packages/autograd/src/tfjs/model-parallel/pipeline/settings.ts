// Checks a pipeline's options, on this rank and against the others'.
import { checkSameModel } from "../../../data-parallel/model-check.js";
import { checkGroup, checkInteger, checkNoOtherOptions } from "../../../errors.js";
import { invalidArgument, show } from "../../../errors.js";
import { pipelineSchedule, type PipelineSize } from "../../../pipeline/schedule.js";
import { checkReducerSettings } from "../../data-parallel/options.js";
import type { PipelineOptions } from "./model.js";

export type Settings<Batch> = ReturnType<typeof checkSettings<Batch>>;

export function checkSettings<Batch>({
  mesh,
  stage,
  inputShapes,
  schedule = "1f1b",
  chunks = schedule === "interleaved" ? 2 : 1,
  tied = [],
  sequenceParallel = false,
  scatterGather = false,
  ...options
}: PipelineOptions<Batch>) {
  const reducer = checkReducerSettings("Pipeline", options);
  const { pp, dp, tp, ...otherAxes } = mesh ?? {};
  checkNoOtherOptions("the mesh of a Pipeline", otherAxes);
  if (!pp) throw invalidArgument("a Pipeline needs { mesh } with a group pp, if only of one rank");
  const groups = [pp, dp, tp].filter((group) => group !== undefined).map(checkGroup);
  for (const [name, f] of Object.entries({ stage, inputShapes })) {
    if (typeof f !== "function")
      throw invalidArgument(`${name} must be a function, not ${show(f)}`);
  }
  checkInteger("chunks", chunks, 1);
  if (!Array.isArray(tied)) throw invalidArgument(`tied must be an array, but is ${show(tied)}`);
  if (sequenceParallel && scatterGather) {
    throw invalidArgument(
      "scatterGather is for tensors that every rank of tp holds whole, so it cannot go with sequenceParallel",
    );
  }
  if ((sequenceParallel || scatterGather) && !tp) {
    throw invalidArgument("sequenceParallel and scatterGather need a group tp in the mesh");
  }
  const isCustom = typeof schedule === "function";
  const plan = isCustom ? schedule : (size: PipelineSize) => pipelineSchedule(schedule, size);
  if (!isCustom) plan({ ranks: pp.size, chunks, microbatches: 1 });

  const shared = { chunks, tied: tied as string[], sequenceParallel, scatterGather, ...reducer };
  const settings = { ...shared, schedule: isCustom ? "a function" : schedule };
  for (const group of groups) checkSameModel(group, { parameters: [], settings });
  return { ...shared, mesh, groups, stage, inputShapes, plan };
}
