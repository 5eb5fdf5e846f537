// The only file that touches the protected members of TensorFlow.js's optimizers. Their `getWeights` and
// `setWeights` cannot block, leave out Adam's bias correction, and are missing from Adamax.
import { isDeepStrictEqual } from "node:util";
import * as tf from "@tensorflow/tfjs-core";
import { assign, valuesOf, type NamedTensor } from "../values.js";
import { splitSlotName } from "./state.js";

/** The part of an optimizer that the program sets, such as its learning rate. */
export interface OptimizerSettings {
  config: Record<string, unknown>;
  /** SGD computes with tensors that it made from its config, and that setting the config leaves behind. */
  constants: Record<string, number>;
}

/** What updates change, besides the slots. */
export interface Progress {
  iterations: number;
  /** Such as Adam's running products of its betas. */
  scalars: Record<string, number>;
}

type SlotList = { originalName: string; variable: tf.Variable }[];

const BUILT_IN = [
  tf.SGDOptimizer,
  tf.MomentumOptimizer,
  tf.AdamOptimizer,
  tf.AdamaxOptimizer,
  tf.AdadeltaOptimizer,
  tf.AdagradOptimizer,
  tf.RMSPropOptimizer,
];

export const BUILT_IN_PROTOTYPES: readonly tf.Optimizer[] = BUILT_IN.map(
  ({ prototype }) => prototype,
);

/** Each holds one kind of slot for every variable. They are in the order of `getWeights`. */
const SLOT_LISTS = [
  "accumulations",
  "accumulatedFirstMoment",
  "accumulatedSecondMoment",
  "accumulatedWeightedInfNorm",
  "accumulatedMeanSquares",
  "accumulatedMoments",
  "accumulatedMeanGrads",
  "accumulatedGrads",
  "accumulatedUpdates",
];

const SGD_CONSTANTS = ["c", "m"];

const membersOf = (optimizer: tf.Optimizer) => optimizer as unknown as Record<string, unknown>;

/** Whether it is one of TensorFlow.js's, or a subclass that adds no state. */
export const isBuiltIn = (optimizer: tf.Optimizer): boolean =>
  BUILT_IN_PROTOTYPES.some((prototype) => prototype.getWeights === optimizer.getWeights);

/** Whether it has slots that only `readSlots` and `writeState` can reach. */
export const hasHiddenSlots = (optimizer: tf.Optimizer): boolean =>
  !isBuiltIn(optimizer) && optimizer.getWeights !== tf.Optimizer.prototype.getWeights;

function slotLists(optimizer: tf.Optimizer): SlotList[] {
  if (!isBuiltIn(optimizer)) return [];
  const members = membersOf(optimizer);
  const isUsed = (key: string) => key !== "accumulatedMeanGrads" || members.centered;
  return SLOT_LISTS.filter((key) => members[key] && isUsed(key)).map(
    (key) => members[key] as SlotList,
  );
}

export const countSlotKinds = (optimizer: tf.Optimizer): number => slotLists(optimizer).length;

/** The optimizer's members that are scalar tensors: either the variables, or the others. */
const scalarMembers = (optimizer: tf.Optimizer, variables: boolean) =>
  Object.entries(isBuiltIn(optimizer) ? optimizer : {}).filter(
    (entry): entry is [string, tf.Tensor] =>
      entry[1] instanceof tf.Tensor &&
      entry[1].rank === 0 &&
      entry[1] instanceof tf.Variable === variables,
  );

const numbersOf = (members: [string, tf.Tensor][]) =>
  Object.fromEntries(members.map(([key, scalar]) => [key, valuesOf(scalar)[0]!]));

export function readSettings(optimizer: tf.Optimizer): OptimizerSettings {
  const { learningRate } = membersOf(optimizer);
  return {
    config: {
      ...(typeof learningRate === "number" && { learningRate }),
      ...optimizer.getConfig?.(),
    },
    constants: numbersOf(scalarMembers(optimizer, false)),
  };
}

/** A setting that is not a member of the same name stays as it is. */
export function writeSettings(
  optimizer: tf.Optimizer,
  { config, constants }: OptimizerSettings,
): void {
  const [members, own] = [membersOf(optimizer), readSettings(optimizer).config];
  for (const [key, value] of Object.entries(config)) {
    if (key in members && !isDeepStrictEqual(own[key], value)) Reflect.set(members, key, value);
  }
  for (const [key, constant] of scalarMembers(optimizer, false)) {
    if (Object.is(valuesOf(constant)[0], constants[key])) continue;
    members[key] = tf.keep(tf.scalar(constants[key]!));
    // A subclass's own tensors may be shared with the program.
    if (SGD_CONSTANTS.includes(key)) constant.dispose();
  }
}

export const readProgress = (optimizer: tf.Optimizer): Progress => ({
  iterations: optimizer.iterations,
  scalars: numbersOf(scalarMembers(optimizer, true)),
});

/** The optimizer's own variables, but for hidden ones. Each is named `variable/kind`. */
export const readSlotsSync = (optimizer: tf.Optimizer): NamedTensor[] =>
  slotLists(optimizer)
    .flat()
    .map(({ originalName, variable }) => ({ name: originalName, tensor: variable }));

/** For a used optimizer that is to get its gradients in the order of `variables`. Other names stay in place. */
export function reorderSlots(optimizer: tf.Optimizer, variables: readonly tf.Variable[]): void {
  const places = new Map(variables.map(({ name }, index) => [name, index]));
  const placeOf = ({ originalName }: SlotList[0]) => places.get(splitSlotName(originalName)[0])!;
  for (const list of slotLists(optimizer)) {
    if (list.every((slot) => placeOf(slot) !== undefined))
      list.sort((a, b) => placeOf(a) - placeOf(b));
  }
}

export async function readSlots(optimizer: tf.Optimizer): Promise<NamedTensor[]> {
  if (isBuiltIn(optimizer)) return readSlotsSync(optimizer);
  const [count, ...slots] = await optimizer.getWeights();
  count!.tensor.dispose();
  return slots;
}

/** For an optimizer with no hidden slots. It takes over the tensors of `slots`. */
export function writeStateSync(
  optimizer: tf.Optimizer,
  progress: Progress,
  slots: NamedTensor[],
): void {
  const lists = slotLists(optimizer);
  const length = slots.length / lists.length;
  lists.forEach((list, kind) => {
    for (const { variable } of list.splice(0)) variable.dispose();
    for (const { name, tensor } of slots.slice(kind * length, (kind + 1) * length)) {
      list.push({ originalName: name, variable: tf.variable(tensor, false) });
      tensor.dispose();
    }
  });
  membersOf(optimizer).iterations_ = progress.iterations;
  for (const [key, variable] of scalarMembers(optimizer, true)) {
    assign(variable as tf.Variable, Float32Array.of(progress.scalars[key]!));
  }
}

/** For any optimizer. Where `progress` lacks its scalars, the optimizer works them out from the count. */
export async function writeState(
  optimizer: tf.Optimizer,
  progress: Progress,
  slots: NamedTensor[],
): Promise<void> {
  const hasScalars = scalarMembers(optimizer, true).every(([key]) => key in progress.scalars);
  if (isBuiltIn(optimizer) && hasScalars) return writeStateSync(optimizer, progress, slots);
  const replaced = await readSlots(optimizer);
  const weights = [{ name: "iter", tensor: tf.scalar(progress.iterations, "int32") }, ...slots];
  await optimizer.setWeights(weights);
  // `setWeights` may make variables of its own, and forget those that it had without freeing them.
  const held = new Set((await readSlots(optimizer)).map(({ tensor }) => tensor));
  for (const { tensor } of [...replaced, ...weights]) if (!held.has(tensor)) tensor.dispose();
}
