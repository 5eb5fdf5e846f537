// Keeps the copies of each parameter equal: those of replicas, of a tensor group, and of tied stages.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { checkSameModel } from "../../../data-parallel/model-check.js";
import { checksum } from "../../../data-parallel/checksum.js";
import { invalidArgument, ranksDiffer, show } from "../../../errors.js";
import { normOf } from "../../data-parallel/clipping.js";
import { DriftCheck } from "../../data-parallel/drift-check.js";
import type { Gradients } from "../../data-parallel/reducer.js";
import { broadcastVariables } from "../../data-parallel/replica.js";
import type { OptimizerState } from "../../optimizer/state.js";
import { assign, valuesOf, viewOf } from "../../values.js";
import type { Parameter } from "../parameter.js";
import type { PipelineMesh } from "./model.js";

/** Far above the tags of activations. */
const TIED_TAG = 2 ** 31 - 1;

const ADVICE = "This aborts the mesh, so start again from a checkpoint";

const describe = ({ name, shape, split }: Parameter) => ({
  name,
  kind: `${name} [${shape.join()}]${split ? `, split on axis ${split.axis}` : ""}`,
});

function checkSplitOver(tp: ProcessGroup | undefined, { name, split }: Parameter): void {
  if (!split || split.group.size === 1 || split.group.ranks.join() === tp?.ranks.join()) return;
  throw invalidArgument(`"${name}" is split over a group that is not the mesh's tp`);
}

/** By name, the ranks of the pipeline that hold a parameter. All ranks refuse alike. */
function findHolders(pp: ProcessGroup, parameters: readonly Parameter[], tied: readonly string[]) {
  const holders = new Map<string, number[]>();
  const kinds = new Map<string, string>();
  pp.allGatherObjectSync(parameters.map(describe), { label: "parameters" }).forEach((own, rank) => {
    for (const { name, kind } of own) {
      const others = holders.get(name) ?? [];
      const where = `pipeline ranks ${others[0]} and ${rank}`;
      if (others.length > 0 && !tied.includes(name)) {
        throw invalidArgument(`${where} both have "${name}": rename one, or list it in { tied }`);
      }
      if (others.length > 0 && kinds.get(name) !== kind) {
        throw invalidArgument(`${where} cannot tie ${kinds.get(name)} to ${kind}`);
      }
      holders.set(name, [...others, rank]);
      kinds.set(name, kind);
    }
  });
  const unknown = tied.filter((name) => !holders.has(name));
  if (unknown.length > 0) throw invalidArgument(`no stage has the tied ${show(unknown)}`);
  return holders;
}

export class ParameterCopies {
  readonly #mesh: PipelineMesh;
  readonly #holders: Map<string, number[]>;
  readonly #parameters: readonly Parameter[];
  /** The tied parameters and their indices, sorted by name so that all ranks exchange them alike. */
  readonly #tied: [number, Parameter][];
  readonly #replicas: DriftCheck | undefined;
  readonly #tensorCopies: DriftCheck | undefined;

  /** Gives all copies the values of the first. */
  constructor(mesh: PipelineMesh, parameters: readonly Parameter[], tied: readonly string[]) {
    const { pp, dp, tp } = mesh;
    for (const parameter of parameters) checkSplitOver(tp, parameter);
    for (const group of [tp, dp]) {
      if (group) checkSameModel(group, { parameters: parameters.map(describe), settings: {} });
    }
    this.#mesh = mesh;
    this.#holders = findHolders(pp, parameters, tied);
    this.#parameters = parameters;
    this.#tied = [...parameters.entries()]
      .filter(([, { name }]) => this.#holders.get(name)!.length > 1)
      .sort(([, a], [, b]) => (a.name < b.name ? -1 : 1));

    const all = parameters.map(({ variable }) => variable);
    const whole = all.filter((_, index) => !parameters[index]!.split);
    this.#replicas = dp && new DriftCheck(dp, all, ADVICE);
    this.#tensorCopies = tp && new DriftCheck(tp, whole, `These ranks are those of tp. ${ADVICE}`);
    if (tp) broadcastVariables(tp, whole);
    if (dp) broadcastVariables(dp, all);
    for (const [, own] of this.#tied) {
      assign(own.variable, this.#exchange(own, valuesOf(own.variable))[0]!);
    }
  }

  /** Before a step: throws if any copies differ. */
  check(state: OptimizerState | undefined): void {
    this.#replicas?.check(state);
    this.#tensorCopies?.check(undefined);
    for (const [, own] of this.#tied) {
      const checksums = this.#exchange(own, Float64Array.of(checksum(viewOf(own.variable))));
      const holders = this.#holders.get(own.name)!;
      const ranks = holders.filter((_, at) => checksums[at]![0] !== checksums[0]![0]);
      if (ranks.length === 0) continue;
      throw ranksDiffer(
        this.#mesh.pp,
        ranks,
        `the tied "${own.name}" is not the same on pipeline rank ${ranks[0]} as on ${holders[0]}. ` +
          `Make each change, to it and to the optimizer, on all of its ranks alike. ${ADVICE}`,
      );
    }
  }

  noteUpdate(state: OptimizerState): void {
    this.#replicas?.noteUpdate(state);
  }

  /** Sums tied gradients in place, in rank order, so that their holders get the same bits. */
  sumTied(gradients: Gradients): void {
    for (const [index, parameter] of this.#tied) {
      const own = gradients[index];
      if (!own) continue;
      const [sum, ...terms] = this.#exchange(parameter, valuesOf(own));
      for (const term of terms) for (let i = 0; i < term.length; i++) sum![i]! += term[i]!;
      gradients[index] = tf.tensor(sum!, own.shape);
      own.dispose();
    }
  }

  /** The norm of the dense model's gradient. `sharers` is the group that shards it, if one does. */
  norm(gradients: Gradients, sharers: ProcessGroup | undefined): number {
    const { pp, tp } = this.#mesh;
    const isFirstCopy = ({ name, split }: Parameter) =>
      this.#holders.get(name)![0] === pp.rank && (split !== undefined || !tp?.rank);
    const counted = gradients.filter((_, index) => isFirstCopy(this.#parameters[index]!));
    return normOf(counted, [sharers, tp, pp]);
  }

  /** The `values` of each holder of a tied parameter, in rank order. */
  #exchange<Values extends Float32Array | Float64Array>(
    { name }: Parameter,
    values: Values,
  ): Values[] {
    const { pp } = this.#mesh;
    const holders = this.#holders.get(name)!;
    const Copy = values.constructor as new (length: number) => Values;
    const copies = holders.map(() => new Copy(values.length));
    const batch = holders.flatMap((rank, index) => [
      { send: values, to: rank, tag: TIED_TAG },
      { recv: copies[index]!, from: rank, tag: TIED_TAG },
    ]);
    pp.batchSendRecvSync(batch, { label: "tied parameter" });
    return copies;
  }
}
