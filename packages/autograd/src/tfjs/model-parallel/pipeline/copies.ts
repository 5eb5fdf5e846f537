// Keeps the copies of each parameter equal: those of replicas, of a tensor group, and of tied stages.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { checkAgreement } from "../../../data-parallel/agreement.js";
import { invalidArgument, show } from "../../../errors.js";
import { valuesOf } from "../operation.js";
import type { Parameter } from "../parameter.js";
import type { Gradients } from "./gradients.js";
import type { PipelineMesh } from "./model.js";

/** Far above the tags of activations. */
const TIED_TAG = 2 ** 31 - 1;

const describe = ({ name, shape, split }: Parameter) => ({
  name,
  kind: `${name} [${shape.join()}]${split ? `, split on axis ${split.axis}` : ""}`,
});

function checkSplitOver(tp: ProcessGroup | undefined, { name, split }: Parameter): void {
  if (!split || split.group.size === 1 || split.group.ranks.join() === tp?.ranks.join()) return;
  throw invalidArgument(`"${name}" is split over a group that is not the mesh's tp`);
}

function assign({ variable }: Parameter, values: Float32Array): void {
  tf.tidy(() => variable.assign(tf.tensor(values, variable.shape)));
}

function broadcast(group: ProcessGroup | undefined, parameters: readonly Parameter[]): void {
  if (!group || group.size === 1) return;
  for (const parameter of parameters) {
    const values = valuesOf(parameter.variable).slice();
    group.broadcastSync(values, 0, { label: "initial weights" });
    assign(parameter, values);
  }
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

export class Copies {
  readonly #mesh: PipelineMesh;
  readonly #holders: Map<string, number[]>;
  /** Sorted by name, so that all ranks exchange them in one order. */
  readonly #tied: Parameter[];

  /** Gives all copies the values of the first. */
  constructor(mesh: PipelineMesh, parameters: readonly Parameter[], tied: readonly string[]) {
    const { pp, dp, tp } = mesh;
    for (const parameter of parameters) checkSplitOver(tp, parameter);
    for (const group of [tp, dp]) {
      if (group) checkAgreement(group, { parameters: parameters.map(describe), settings: {} });
    }
    this.#mesh = mesh;
    this.#holders = findHolders(pp, parameters, tied);
    this.#tied = parameters
      .filter(({ name }) => this.#holders.get(name)!.length > 1)
      .sort((a, b) => (a.name < b.name ? -1 : 1));

    const whole = parameters.filter(({ split }) => !split);
    broadcast(tp, whole);
    broadcast(dp, parameters);
    for (const own of this.#tied) assign(own, this.#exchange(own, valuesOf(own.variable))[0]!);
  }

  /** In place. Tied gradients come last and add up in rank order, so their holders get the same bits. */
  sum(gradients: Gradients): void {
    const { dp } = this.#mesh;
    if (dp && dp.size > 1 && gradients.size > 0) {
      dp.allReduceCoalescedSync([...gradients.values()], { label: "gradients" });
    }
    for (const parameter of this.#tied) {
      const own = gradients.get(parameter);
      if (!own) continue;
      const [sum, ...terms] = this.#exchange(parameter, own);
      for (const term of terms) for (let i = 0; i < term.length; i++) sum![i]! += term[i]!;
      own.set(sum!);
    }
  }

  /** The norm of the dense model's gradient, in which each element counts once. */
  norm(gradients: Gradients): number {
    const { pp, tp } = this.#mesh;
    const squares = new Float64Array(1);
    for (const [{ name, split }, values] of gradients) {
      if (this.#holders.get(name)![0] !== pp.rank || (!split && tp && tp.rank > 0)) continue;
      for (let i = 0; i < values.length; i++) squares[0]! += values[i]! * values[i]!;
    }
    for (const group of [tp, pp]) group?.allReduceSync(squares, { label: "gradient norm" });
    return Math.sqrt(squares[0]!);
  }

  /** The `values` of each holder of a tied parameter, in rank order. */
  #exchange({ name }: Parameter, values: Float32Array): Float32Array[] {
    const { pp } = this.#mesh;
    const holders = this.#holders.get(name)!;
    const copies = holders.map(() => new Float32Array(values.length));
    const batch = holders.flatMap((rank, index) => [
      { send: values, to: rank, tag: TIED_TAG },
      { recv: copies[index]!, from: rank, tag: TIED_TAG },
    ]);
    pp.batchSendRecvSync(batch, { label: "tied parameter" });
    return copies;
  }
}
