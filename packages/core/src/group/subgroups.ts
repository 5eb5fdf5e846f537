// Makes a group's children.
import { allGatherSingle, barrier } from "../calls/collectives.js";
import type { MethodRow } from "../calls/request.js";
import type { Dispatcher } from "./dispatcher.js";
import type { GroupState, Splits } from "./group-state.js";
import { checkMembers, childId, meshMembers, splitChoice, splitMembers } from "./partition.js";
import type { SplitOptions } from "./partition.js";

export class Subgroups {
  readonly #parent: GroupState;
  readonly #calls: Dispatcher;
  /** How often each list of ranks has been made a group. Members count alike, so ids need no message. */
  readonly #timesMade = new Map<string, number>();

  constructor(parent: GroupState, calls: Dispatcher) {
    this.#parent = parent;
    this.#calls = calls;
  }

  of(ranks: readonly number[]): GroupState | null {
    checkMembers(this.#parent.ranks.length, ranks);
    if (!ranks.includes(this.#parent.rank)) return null;
    const key = ranks.join();
    const times = (this.#timesMade.get(key) ?? 0) + 1;
    this.#timesMade.set(key, times);
    return this.#child(`time ${times}`, ranks);
  }

  async split(options: SplitOptions): Promise<GroupState | null> {
    const { ranks: members, world } = this.#parent;
    const choices = new Float64Array(2 * members.length);
    let splits: Splits = [];
    // The options are checked inside the call, so that a refusal still takes a sequence number.
    const row: MethodRow<"allGatherSingle"> = {
      ...allGatherSingle,
      describe: (request) => {
        const choice = splitChoice(options, world.warnings);
        splits = this.#parent.announceSplit(options.color, options.key ?? 0);
        return allGatherSingle.describe(request, choices, choice);
      },
    };
    const gathered = this.#calls.start(row, { label: "split" });
    const { sequence } = this.#calls;
    await gathered;
    const ranks = splitMembers(choices, this.#parent.rank);
    return ranks.length > 0 ? this.#child(`call ${sequence}`, ranks, splits) : null;
  }

  async mesh(axes: Readonly<Record<string, number>>): Promise<[axis: string, GroupState][]> {
    const lines = meshMembers(this.#parent.ranks.length, this.#parent.rank, axes);
    const sequence = this.#calls.sequence + 1;
    // Made before the barrier, so that a rank on which it fails can free those that have passed it.
    const groups = lines.map(([axis, ranks], index): [string, GroupState] => [
      axis,
      this.#child(`call ${sequence}.${index}`, ranks, this.#announce(ranks)),
    ]);
    try {
      // Ranks with different meshes get a mismatch here, and not a timeout later.
      await this.#calls.start(barrier, { label: `mesh ${Object.values(axes).join("x")}` });
    } catch (error) {
      await Promise.all(groups.map(([, group]) => group.abort(error)));
      throw error;
    }
    return groups;
  }

  #announce(ranks: readonly number[]): Splits {
    return this.#parent.announceSplit(ranks[0]!, ranks.indexOf(this.#parent.rank));
  }

  #child(occasion: string, ranks: readonly number[], splits?: Splits): GroupState {
    const parent = this.#parent;
    if (parent.terminalError) throw parent.terminalError;
    const id = childId(parent.id, `${occasion}: ${ranks.join()}`);
    return parent.adopt(
      parent.derive(
        id,
        ranks.map((rank) => parent.ranks[rank]!),
        splits,
      ),
    );
  }
}
