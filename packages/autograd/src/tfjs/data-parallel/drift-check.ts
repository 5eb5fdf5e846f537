// Before each update, makes sure that the replicas are still equal. While they are, that takes one small call.
import type { ProcessGroup } from "@rankwise/core";
import type * as tf from "@tensorflow/tfjs-core";
import { checksum } from "../../data-parallel/checksum.js";
import { checkNoDrift, fingerprintOf, type StatePart } from "../../data-parallel/drift.js";
import { compareSamplers, hasNewSamplers } from "../../data-parallel/sampler-check.js";
import {
  readProgress,
  readSettings,
  readSlotsSync,
  writeSettings,
} from "../optimizer/internals.js";
import type { OptimizerState } from "../optimizer/state.js";
import { viewOf } from "../values.js";
import { broadcastVariables } from "./replica.js";

const CALL = { label: "compare replicas" };

const tensorPart = (name: string, tensor: tf.Tensor): StatePart => ({
  name,
  value: checksum(viewOf(tensor)),
  isChecksum: true,
});

/** The optimizer's state to compare: everything but the values of its slots. */
function optimizerParts({ optimizer, origin }: OptimizerState): StatePart[] {
  const { config, constants } = readSettings(optimizer);
  const { iterations, scalars } = readProgress(optimizer);
  const members = { ...config, "step count": iterations, ...constants, ...scalars };
  return [
    ...Object.entries(members).map(([name, value]) => ({ name: `the optimizer's ${name}`, value })),
    { name: "the number of the optimizer's slots", value: readSlotsSync(optimizer).length },
    { name: "the optimizer's state that was last set", value: origin?.id, isChecksum: true },
  ];
}

const comparableSlots = (state: OptimizerState | undefined) =>
  state && !state.shards ? readSlotsSync(state.optimizer) : [];

/**
 * Weights are read at every update, which also finds ranks whose arithmetic differs. Slots are read only
 * if something but an update has assigned one, because the weights soon show any other difference.
 */
export class DriftCheck {
  readonly #group: ProcessGroup;
  readonly #weights: readonly tf.Variable[];
  readonly #advice: string;
  /** The storage of each slot after the last update. Assigning replaces it. */
  #updatedSlots: object[] = [];

  constructor(group: ProcessGroup, weights: readonly tf.Variable[], advice: string) {
    this.#group = group;
    this.#weights = weights;
    this.#advice = advice;
  }

  /** Throws on every rank if the replicas differ. All ranks call it. `lag` is as for `catchUp`. */
  check(state: OptimizerState | undefined, lag = 0): void {
    if (this.catchUp(state, lag)) return;
    const slots = comparableSlots(state).map(({ name, tensor }) =>
      tensorPart(`the optimizer's "${name}"`, tensor),
    );
    checkNoDrift(this.#group, [...this.#parts(state), ...slots], this.#advice);
  }

  /**
   * A rank in `join()` runs none of the program's code, such as a schedule, so it takes what has changed
   * from one that has missed fewer batches: `lag` counts them. Tells whether the ranks were equal already.
   */
  catchUp(state: OptimizerState | undefined, lag: number): boolean {
    if (this.#group.size === 1) return true;
    const parts = this.#parts(state);
    const fingerprint = fingerprintOf(parts);
    const isAssigned = comparableSlots(state).some(
      ({ tensor }, at) => tensor.dataId !== this.#updatedSlots[at],
    );
    const own = [fingerprint, -fingerprint, lag, -lag, isAssigned, hasNewSamplers(this.#group)];
    const most = Float64Array.from(own, Number);
    this.#group.allReduceSync(most, { ...CALL, op: "max" });
    const [highest, minusLowest, mostLag, minusLeastLag, anyIsAssigned, anySamplerIsNew] = most;
    if (anySamplerIsNew) compareSamplers(this.#group);
    if (highest === -minusLowest!) return !anyIsAssigned;
    if (state && mostLag !== -minusLeastLag!)
      this.#passChangesOn(state.optimizer, parts, lag > -minusLeastLag!);
    return false;
  }

  noteUpdate(state: OptimizerState): void {
    this.#updatedSlots = comparableSlots(state).map(({ tensor }) => tensor.dataId);
    state.origin = undefined;
  }

  /** The weights, and then all of the optimizer but its slots. */
  #parts(state: OptimizerState | undefined): StatePart[] {
    const weights = this.#weights.map((weight) =>
      tensorPart(`the weight "${weight.name}"`, weight),
    );
    return [...weights, ...(state ? optimizerParts(state) : [])];
  }

  #passChangesOn(optimizer: tf.Optimizer, parts: readonly StatePart[], isBehind: boolean): void {
    const checksums = this.#weights.map((_, index) => parts[index]!.value);
    const all = this.#group.allGatherObjectSync(
      { isBehind, checksums, settings: readSettings(optimizer) },
      CALL,
    );
    const root = all.findIndex((replica) => !replica.isBehind);
    if (isBehind) writeSettings(optimizer, all[root]!.settings);
    const stale = this.#weights.filter((_, index) =>
      all.some(
        (replica) => replica.isBehind && replica.checksums[index] !== all[root]!.checksums[index],
      ),
    );
    broadcastVariables(this.#group, stale, root, isBehind);
  }
}
