// An optimizer's slots in a checkpoint, where they are dense whether or not the ranks shard them.
import * as tf from "@tensorflow/tfjs-core";
import { mismatch } from "../../checkpoint/error.js";
import type { Manifest } from "../../checkpoint/manifest.js";
import type { Piece } from "../../checkpoint/save.js";
import { invalidArgument } from "../../errors.js";
import { countSlotKinds, isBuiltIn, readSlots } from "../optimizer/internals.js";
import { splitSlotName, type OptimizerState, type Slot } from "../optimizer/state.js";
import { valuesOf, type NamedTensor } from "../values.js";
import { pieceOf, tensorName, type NamedWeight } from "./weights.js";

/** A piece to load, and then the slot that it makes. */
export interface WantedSlot extends Piece {
  toSlot(): NamedTensor;
}

export class SavedSlots {
  readonly state: OptimizerState;
  /** The saved weight of each of the optimizer's variables. */
  readonly #weights: (NamedWeight | undefined)[];
  /** Whether the optimizer gets a gradient for every variable, and not for some that its slots name. */
  readonly #trainsAll: boolean;

  constructor(state: OptimizerState, weights: readonly NamedWeight[], trainsAll: boolean) {
    const byVariable = new Map(weights.map((weight) => [weight.variable, weight]));
    this.state = state;
    this.#weights = state.variables.map((variable) => byVariable.get(variable));
    this.#trainsAll = trainsAll;
  }

  /** Refuses slots whose positions, by which the optimizer finds them, a load could not restore. */
  async read(): Promise<Slot[]> {
    const { optimizer, targets } = this.state;
    const held = await readSlots(optimizer);
    const refusal = (name: string) =>
      invalidArgument(
        `the optimizer's "${name}" is not among the parameters, or not in their order`,
      );
    const names = new Set(targets.map(({ name }) => name));
    const foreign = held.find(({ name }) => !names.has(splitSlotName(name)[0]));
    if (foreign && !this.#trainsAll) throw refusal(foreign.name);

    const lastIndices = new Map<string, number>();
    const slots = this.state.locate(held);
    slots.forEach(({ index, kind }, at) => {
      const isInOrder = this.#trainsAll || index > (lastIndices.get(kind) ?? -1);
      if (!this.#weights[index] || !isInOrder) throw refusal(held[at]!.name);
      lastIndices.set(kind, index);
    });
    if (this.#needsAll() && slots.length !== lastIndices.size * targets.length) {
      throw invalidArgument(
        "the optimizer trains only some of the model's trainable weights: freeze the others",
      );
    }
    return slots;
  }

  /** The slots to save. If sharded, all ranks gather each, and keep them round-robin to bound memory. */
  piecesOf(slots: readonly Slot[]): Piece[] {
    const { shards } = this.state;
    return slots.flatMap(({ index, kind, tensor }, turn) => {
      const values = shards?.gather(index, valuesOf(tensor)) ?? valuesOf(tensor);
      const keeps = !shards || turn % shards.group.size === shards.group.rank;
      return keeps ? [pieceOf(this.#weights[index]!, kind, values)] : [];
    });
  }

  /** The slots to load, in the optimizer's order. */
  wanted(folder: string, { tensors }: Manifest, kinds: readonly string[]): WantedSlot[] {
    const { optimizer, variables } = this.state;
    if (isBuiltIn(optimizer) && ![0, countSlotKinds(optimizer)].includes(kinds.length)) {
      throw mismatch(
        folder,
        `has the slots ${kinds.join(", ")}, which are not those of this optimizer`,
      );
    }
    return kinds.flatMap((kind) =>
      this.#weights.flatMap((weight, index) => {
        if (weight && Object.hasOwn(tensors, tensorName(weight, kind)))
          return [this.#want(index, kind)];
        if (!this.#needsAll()) return [];
        const name = weight?.name ?? variables[index]!.name;
        throw mismatch(
          folder,
          `has no optimizer state for "${name}": freeze it, or load without the optimizer`,
        );
      }),
    );
  }

  /** With a slot missing, TensorFlow.js's optimizers would pair all that follow with other variables. */
  #needsAll(): boolean {
    return this.#trainsAll && isBuiltIn(this.state.optimizer);
  }

  #want(index: number, kind: string): WantedSlot {
    const { state } = this;
    const { shards } = state;
    const weight = this.#weights[index]!;
    const { shape, size } = weight.variable;
    // A share is a run of elements, and a block is rectangular: read the rows that hold the run.
    const { start, end } = shards?.rangeOf(index) ?? { start: 0, end: size };
    const rowSize = size / (shape[0] ?? 1) || 1;
    const [first, last] = [Math.floor(start / rowSize), Math.ceil(end / rowSize)];
    const values = new Float32Array((last - first) * rowSize);
    return {
      ...pieceOf(weight, kind, values),
      offset: weight.offset.map((at, axis) => (axis === 0 ? at + first : at)),
      shape: shape.map((length, axis) => (axis === 0 ? last - first : length)),
      toSlot() {
        const own = shards?.cut(index, values, first * rowSize) ?? values;
        return state.name({ index, kind, tensor: tf.tensor(own, state.targets[index]!.shape) });
      },
    };
  }
}
