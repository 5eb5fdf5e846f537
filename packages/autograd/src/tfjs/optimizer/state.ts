// An optimizer's slots, matched to the variables that it trains, whether or not they are sharded.
import * as tf from "@tensorflow/tfjs-core";
import { checksum } from "../../data-parallel/checksum.js";
import { fingerprintOf } from "../../data-parallel/drift.js";
import { invalidArgument, show } from "../../errors.js";
import type { Shards } from "../data-parallel/shards.js";
import { alias, valuesOf, viewOf, type NamedTensor } from "../values.js";

/** What an optimizer keeps for one variable. Adam has the kinds `m` and `v`. */
export interface Slot {
  /** The variable's place in the list. */
  index: number;
  kind: string;
  tensor: tf.Tensor;
}

/** The variable's name and the kind. */
export function splitSlotName(name: string): [string, string] {
  const cut = name.lastIndexOf("/");
  return [name.slice(0, Math.max(cut, 0)), name.slice(cut + 1)];
}

/**
 * Matches slots to `variables` by name. State from another process may have other names, and is taken
 * by position, as TensorFlow.js takes it: one kind for every variable, then the next kind.
 */
function locate(slots: readonly NamedTensor[], variables: readonly tf.Variable[]): Slot[] {
  const places = new Map(variables.map(({ name }, index) => [name, index]));
  const areNamed = slots.every(({ name }) => places.has(splitSlotName(name)[0]));
  if (!areNamed && slots.length % variables.length !== 0) {
    throw invalidArgument(
      `the optimizer has ${slots.length} slots, which do not fit ${variables.length} variables`,
    );
  }
  return slots.map(({ name, tensor }, position) => {
    const [owner, kind] = splitSlotName(name);
    const index = areNamed ? places.get(owner)! : position % variables.length;
    const variable = variables[index]!;
    if (tf.util.arraysEqual(tensor.shape, variable.shape)) return { index, kind, tensor };
    throw invalidArgument(
      `the state "${name}" has shape ${show(tensor.shape)}, but "${variable.name}" has ${show(variable.shape)}`,
    );
  });
}

export const aliases = (slots: readonly NamedTensor[]): NamedTensor[] =>
  slots.map(({ name, tensor }) => ({ name, tensor: alias(tensor) }));

/** Shares cannot be compared between ranks, so the ranks compare what they cut them from. */
interface Origin {
  /** The name of a save, or a fingerprint of `whole`. */
  id: string;
  /** Kept so that this rank can still give the others their shares. */
  whole?: NamedTensor[];
}

export class OptimizerState {
  readonly optimizer: tf.Optimizer;
  /** In the order that the optimizer gets their gradients. */
  readonly variables: readonly tf.Variable[];
  readonly shards: Shards | undefined;
  /** What the optimizer itself updates. */
  readonly targets: readonly tf.Variable[];
  #origin: Origin | undefined;

  constructor(optimizer: tf.Optimizer, variables: readonly tf.Variable[], shards?: Shards) {
    this.optimizer = optimizer;
    this.variables = variables;
    this.shards = shards;
    this.targets = shards?.shardVariables ?? variables;
  }

  /** Where sharded slots came from, if they have been set since the last update. */
  get origin(): Origin | undefined {
    return this.#origin;
  }

  set origin(origin: Origin | undefined) {
    for (const { tensor } of this.#origin?.whole ?? []) tensor.dispose();
    this.#origin = this.shards && origin;
  }

  /** Finds the variable that each of the optimizer's own slots belongs to. */
  locate(held: readonly NamedTensor[]): Slot[] {
    return locate(held, this.targets);
  }

  /** The reverse of `locate`. */
  name({ index, kind, tensor }: Slot): NamedTensor {
    return { name: `${this.targets[index]!.name}/${kind}`, tensor };
  }

  /** From the optimizer's own slots to those of one that is not sharded, in new tensors. Every rank calls it. */
  gather(held: readonly NamedTensor[]): NamedTensor[] {
    const { shards } = this;
    if (!shards) return aliases(held);
    return this.locate(held).map(({ index, kind, tensor }) => {
      const { name, shape } = this.variables[index]!;
      return {
        name: `${name}/${kind}`,
        tensor: tf.tensor(shards.gather(index, valuesOf(tensor)), shape),
      };
    });
  }

  /** The reverse of `gather`, for slots that are about to be set. It does not communicate. */
  cut(whole: readonly NamedTensor[]): NamedTensor[] {
    const { shards } = this;
    if (!shards) return aliases(whole);
    const shares = locate(whole, this.variables).map((slot) =>
      this.name({ ...slot, tensor: tf.tensor1d(shards.cut(slot.index, valuesOf(slot.tensor))) }),
    );
    const id = `${fingerprintOf(whole.map(({ name, tensor }) => ({ name, value: checksum(viewOf(tensor)) })))}`;
    this.origin = {
      id,
      whole: aliases(whole).map(({ name, tensor }) => ({ name, tensor: tf.keep(tensor) })),
    };
    return shares;
  }
}
