// Makes a group's children.
import { allGatherSingle } from "../calls/collectives.js";
import { METHODS } from "../calls/methods.js";
import type { MethodRow } from "../calls/methods.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Membership } from "./membership.js";
import { checkMembers, childId, meshMembers, splitChoice, splitMembers } from "./partition.js";
import type { SplitOptions } from "./partition.js";

export class Subgroups {
  readonly #parent: Membership;
  readonly #calls: Dispatcher;
  /** Members count alike how often they have made a group of the same ranks, with no message. */
  readonly #timesMade = new Map<string, number>();

  constructor(parent: Membership, calls: Dispatcher) {
    this.#parent = parent;
    this.#calls = calls;
  }

  of(ranks: readonly number[]): Membership | null {
    checkMembers(this.#parent.ranks.length, ranks);
    if (!ranks.includes(this.#parent.rank)) return null;
    const key = ranks.join();
    const times = (this.#timesMade.get(key) ?? 0) + 1;
    this.#timesMade.set(key, times);
    return this.#child(`time ${times}`, ranks);
  }

  async split(options: SplitOptions): Promise<Membership | null> {
    const { ranks: members, world } = this.#parent;
    const choices = new Float64Array(2 * members.length);
    // As part of the call, so that a refusal still takes its place in the group's order.
    const row: MethodRow<"allGatherSingle"> = {
      ...METHODS.allGatherSingle,
      describe: (request) =>
        allGatherSingle(request, choices, splitChoice(options, world.warnings)),
    };
    const gathered = this.#calls.start(row, { label: "split" });
    const { sequence } = this.#calls;
    await gathered;
    const ranks = splitMembers(choices, this.#parent.rank);
    return ranks.length > 0 ? this.#child(`call ${sequence}`, ranks) : null;
  }

  async mesh(axes: Readonly<Record<string, number>>): Promise<[axis: string, Membership][]> {
    const lines = meshMembers(this.#parent.ranks.length, this.#parent.rank, axes);
    // Ranks with different meshes get a mismatch here, and not a timeout later.
    const label = `mesh ${Object.values(axes).join("x")}`;
    const agreed = this.#calls.start(METHODS.barrier, { label });
    const { sequence } = this.#calls;
    await agreed;
    return lines.map(([axis, ranks], index) => [
      axis,
      this.#child(`call ${sequence}.${index}`, ranks),
    ]);
  }

  #child(occasion: string, ranks: readonly number[]): Membership {
    const parent = this.#parent;
    if (parent.obstacle) throw parent.obstacle;
    const id = childId(parent.id, `${occasion}: ${ranks.join()}`);
    return parent.adopt(
      parent.derive(
        id,
        ranks.map((rank) => parent.ranks[rank]!),
      ),
    );
  }
}
