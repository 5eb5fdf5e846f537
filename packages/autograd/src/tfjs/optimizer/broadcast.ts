// Gives every rank's optimizer the settings, progress and slots of one rank's.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { ranksDiffer } from "../../errors.js";
import type { NamedTensor } from "../values.js";
import { readProgress, readSettings, writeSettings, type Progress } from "./internals.js";
import { aliases, splitSlotName, type OptimizerState } from "./state.js";

const CALL = { label: "optimizer state" };

/** Gives the root's slots in new tensors, renamed after this rank's `variables`, whose names may differ. */
export function broadcastSlots(
  group: ProcessGroup,
  root: number,
  variables: readonly tf.Variable[],
  own: readonly NamedTensor[],
): NamedTensor[] {
  const { names, slots } = group.broadcastObjectSync(
    {
      names: variables.map(({ name }) => name),
      slots: own.map(({ name, tensor: { shape, dtype } }) => ({ name, shape, dtype })),
    },
    root,
    CALL,
  );
  const ownNames = new Map(names.map((name, index) => [name, variables[index]!.name]));
  return slots.map(({ name, shape, dtype }, position) => {
    const values =
      group.rank === root
        ? own[position]!.tensor.dataSync<tf.NumericDataType>().slice()
        : tf.util.getTypedArrayFromDType(dtype as tf.NumericDataType, tf.util.sizeFromShape(shape));
    group.broadcastSync(values, root, CALL);
    const [owner, kind] = splitSlotName(name);
    const ownName = ownNames.has(owner) ? `${ownNames.get(owner)}/${kind}` : name;
    return { name: ownName, tensor: tf.tensor(values, shape, dtype) };
  });
}

/** Whether the root has all the slots. If it has only its share, the others' must belong with it. */
function rootHasAll(
  group: ProcessGroup,
  root: number,
  { origin }: OptimizerState,
  heldCount: number,
) {
  const own = { id: origin?.id, hasAll: origin?.whole !== undefined || heldCount === 0 };
  const reports = group.allGatherObjectSync(own, CALL);
  const ranks = [...reports.keys()].filter((rank) => reports[rank]!.id !== reports[root]!.id);
  if (reports[root]!.hasAll || ranks.length === 0) return reports[root]!.hasAll;
  throw ranksDiffer(
    group,
    ranks,
    `with shardState rank ${root} has only its share of the optimizer's state, and rank ${ranks[0]} a share ` +
      "of another: make a rank that called setWeights() the root, or load a checkpoint on every rank",
  );
}

/** Sets the root's settings, and gives the progress and slots to write in place of `held`. */
export function fetchState(
  group: ProcessGroup,
  root: number,
  state: OptimizerState,
  held: readonly NamedTensor[],
): [Progress, NamedTensor[]] {
  const { optimizer, variables, shards } = state;
  const own = { settings: readSettings(optimizer), progress: readProgress(optimizer) };
  const { settings, progress } = group.broadcastObjectSync(own, root, CALL);
  const keepsShares = shards && !rootHasAll(group, root, state, held.length);
  writeSettings(optimizer, settings);
  if (keepsShares) return [progress, aliases(held)];
  const whole = broadcastSlots(group, root, variables, shards ? (state.origin?.whole ?? []) : held);
  const slots = state.cut(whole);
  for (const { tensor } of whole) tensor.dispose();
  return [progress, slots];
}
