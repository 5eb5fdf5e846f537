// A row for each collective on tensors, which checks its arguments and describes it for a backend.
import type { Collective } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { dtypeOfArray, isInteger, type IntegerArray } from "../tensor/dtype.js";
import { arePlainlyApart, hasOverlap, isSlotOf } from "../tensor/overlap.js";
import type { View } from "../tensor/view.js";
import {
  NONE,
  ofLists,
  ofPair,
  operationOf,
  tensorList,
  tensorPerRank,
} from "./collective-operation.js";
import type { Request, Writable } from "./collective-operation.js";
import {
  NO_TENSOR,
  checkOnePerRank,
  checkRank,
  checkSameDevice,
  collective,
  tensorArgument,
} from "./request.js";

const REDUCES = { options: ["op"] } as const;
const SPLITS = { options: ["inputSplits", "outputSplits"] } as const;
const SCANS = { options: ["op", "exclusive"] } as const;

function checkDisjoint(outputs: readonly View[], inputs: readonly View[]): void {
  if (hasOverlap(outputs, inputs)) {
    throw invalidArgument(
      "an output overlaps an input, another output or itself. Only this rank's own slot of " +
        "a gathered output or a scattered input may be shared: pass a copy",
    );
  }
}

/** Only a strided view can overlap itself. */
function checkWritable(view: View): View {
  if (view.layout !== undefined) checkDisjoint([view], NONE);
  return view;
}

function checkSameCount(a: View, aName: string, b: View, bName: string): void {
  if (a.count !== b.count) {
    throw invalidArgument(`${aName} has ${a.count} elements, but ${bName} has ${b.count}`);
  }
}

function refuseWhole(size: number, whole: View, wholeName: string, part: View): never {
  throw invalidArgument(
    `${wholeName} has ${whole.count} elements, but ${size} ranks of ${part.count} need ${size * part.count}`,
  );
}

function checkWholeOfParts(size: number, whole: View, wholeName: string, part: View): void {
  if (whole.count !== size * part.count) refuseWhole(size, whole, wholeName, part);
}

function checkSplits(
  size: number,
  view: View,
  name: string,
  splits: unknown,
): number[] | undefined {
  if (splits === undefined) {
    if (view.count % size === 0) return undefined;
    throw invalidArgument(
      `${name} has ${view.count} elements, which ${size} ranks cannot share equally: pass ${name}Splits`,
    );
  }
  const list = isInteger(dtypeOfArray(splits)) ? [...(splits as IntegerArray)] : splits;
  const counts = Array.from(checkOnePerRank(size, list, `${name}Splits`), (count) =>
    typeof count === "bigint" ? Number(count) : (count as number),
  );
  if (!counts.every((count) => Number.isSafeInteger(count) && count >= 0)) {
    throw invalidArgument(`${name}Splits must be non-negative integers, but is ${show(splits)}`);
  }
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (total !== view.count) {
    throw invalidArgument(
      `${name}Splits add up to ${total}, but ${name} has ${view.count} elements`,
    );
  }
  return counts;
}

function reduceInPlace(request: Request, x: unknown): Collective {
  const view = checkWritable(tensorArgument(request, x, "the tensor"));
  const views = [view];
  return operationOf(request, view, views, views, 0);
}

export const allReduce = collective("allReduce", REDUCES, reduceInPlace);

function scanInPlace(request: Request, x: unknown): Collective {
  const { exclusive = false, op } = request.options ?? {};
  if (typeof exclusive !== "boolean")
    throw invalidArgument(`exclusive must be true or false, but is ${show(exclusive)}`);
  if (exclusive && op === "avg")
    throw invalidArgument('an exclusive scan gives rank 0 the op\'s identity, and "avg" has none');
  return reduceInPlace(request, x);
}

export const scan = collective("scan", SCANS, scanInPlace);
export const scanExclusive = collective("scanExclusive", SCANS, scanInPlace);

export const allReduceWithIndex = collective("allReduceWithIndex", REDUCES, (request, x, y) => {
  const values = tensorArgument(request, x, "values");
  const indices = tensorArgument(request, y, "indices");
  if (request.op !== "min" && request.op !== "max")
    throw invalidArgument(`op must be "min" or "max", but is ${show(request.op)}`);
  if (!isInteger(indices.dtype))
    throw invalidArgument(`indices must be integers, but are ${indices.dtype}`);
  checkSameDevice(values, indices);
  checkSameCount(values, "values", indices, "indices");
  const views = [values, indices];
  checkDisjoint(views, NONE);
  return operationOf(request, values, views, views, 0);
});

export const allReduceCoalesced = collective("allReduceCoalesced", REDUCES, (request, xs) => {
  if (!Array.isArray(xs))
    throw invalidArgument(`the tensors must be an array, but are ${show(xs)}`);
  const views = tensorList(request, xs, "tensors");
  checkDisjoint(views, NONE);
  return ofLists(request, views, views);
});

export const reduce = collective("reduce", REDUCES, (request, x, root: number) => {
  const view = tensorArgument(request, x, "the tensor");
  const inputs = [view];
  const isRoot = checkRank(request.size, root, "root") === request.rank;
  if (isRoot) checkWritable(view);
  return operationOf(request, view, isRoot ? inputs : NONE, inputs, root);
});

export const broadcast = collective("broadcast", {}, (request, x, root: number) => {
  const view = tensorArgument(request, x, "the tensor");
  const views = [view];
  const isRoot = checkRank(request.size, root, "root") === request.rank;
  if (!isRoot) checkWritable(view);
  return operationOf(request, view, isRoot ? NONE : views, isRoot ? views : NONE, root);
});

function gatherIntoList(request: Request, list: unknown, x: unknown, root = 0): Collective {
  const outputs = tensorPerRank(request, list, "outputs");
  const input = tensorArgument(request, x, "input");
  const operation = ofLists(request, outputs, [input], root);
  const own = outputs[request.rank]!;
  checkSameCount(input, "input", own, `outputs[${request.rank}]`);
  checkDisjoint(outputs, isSlotOf(input, own, 0) ? NONE : operation.inputs);
  return operation;
}

export const allGather = collective("allGather", {}, gatherIntoList);

export const allGatherSingle = collective("allGatherSingle", {}, (request, y, x) => {
  const output = tensorArgument(request, y, "output");
  const input = tensorArgument(request, x, "input");
  const operation = ofPair(request, output, input);
  checkWholeOfParts(request.size, output, "output", input);
  if (arePlainlyApart(output, input)) return operation;
  const inPlace = isSlotOf(input, output, request.rank * input.count);
  checkDisjoint(operation.outputs, inPlace ? NONE : operation.inputs);
  return operation;
});

export const gather = collective("gather", {}, (request, list, x, root: number) => {
  if (checkRank(request.size, root, "root") === request.rank) {
    return gatherIntoList(request, list, x, root);
  }
  return ofLists(request, NONE, [tensorArgument(request, x, "input")], root);
});

function scatterFromList(request: Request, y: unknown, list: unknown, root = 0): Collective {
  const output = tensorArgument(request, y, "output");
  const inputs = tensorPerRank(request, list, "inputs");
  const operation = ofLists(request, [output], inputs, root);
  const own = inputs[request.rank]!;
  checkSameCount(output, "output", own, `inputs[${request.rank}]`);
  const inPlace = isSlotOf(output, own, 0);
  checkDisjoint(operation.outputs, inPlace ? inputs.toSpliced(request.rank, 1) : inputs);
  return operation;
}

export const scatter = collective("scatter", {}, (request, y, list, root: number) => {
  if (checkRank(request.size, root, "root") === request.rank) {
    return scatterFromList(request, y, list, root);
  }
  const output = checkWritable(tensorArgument(request, y, "output"));
  return operationOf(request, output, [output], NONE, root);
});

export const reduceScatter = collective("reduceScatter", REDUCES, scatterFromList);

export const reduceScatterSingle = collective("reduceScatterSingle", REDUCES, (request, y, x) => {
  const output = tensorArgument(request, y, "output");
  const input = tensorArgument(request, x, "input");
  const operation = ofPair(request, output, input);
  checkWholeOfParts(request.size, input, "input", output);
  if (arePlainlyApart(output, input)) return operation;
  // In place the input is partly written, so it too must not overlap itself.
  if (isSlotOf(output, input, request.rank * output.count)) checkDisjoint(operation.inputs, NONE);
  else checkDisjoint(operation.outputs, operation.inputs);
  return operation;
});

export const allToAll = collective("allToAll", {}, (request, ys, xs) => {
  const { rank } = request;
  const outputs = tensorPerRank(request, ys, "outputs");
  const inputs = tensorPerRank(request, xs, "inputs");
  const operation = ofLists(request, outputs, inputs);
  checkSameCount(inputs[rank]!, `inputs[${rank}]`, outputs[rank]!, `outputs[${rank}]`);
  const inPlace = isSlotOf(inputs[rank]!, outputs[rank]!, 0);
  checkDisjoint(outputs, inPlace ? inputs.toSpliced(rank, 1) : inputs);
  return operation;
});

function applySplits({ rank, size, options }: Request, operation: Writable<Collective>): void {
  const [output, input] = [operation.outputs[0]!, operation.inputs[0]!];
  operation.outputSplits = checkSplits(size, output, "output", options?.outputSplits);
  operation.inputSplits = checkSplits(size, input, "input", options?.inputSplits);
  const sent = operation.inputSplits?.[rank] ?? input.count / size;
  const received = operation.outputSplits?.[rank] ?? output.count / size;
  if (sent !== received) {
    throw invalidArgument(`this rank sends itself ${sent} elements, but expects ${received}`);
  }
}

export const allToAllSingle = collective("allToAllSingle", SPLITS, (request, y, x) => {
  const output = tensorArgument(request, y, "output");
  const input = tensorArgument(request, x, "input");
  const operation = ofPair(request, output, input);
  const isEven = output.count === input.count && input.count % request.size === 0;
  if (!isEven || request.options) applySplits(request, operation);
  if (!arePlainlyApart(output, input)) checkDisjoint(operation.outputs, operation.inputs);
  return operation;
});

export const barrier = collective("barrier", {}, (request) =>
  operationOf(request, NO_TENSOR, NONE, NONE, 0),
);
