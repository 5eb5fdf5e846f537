// Makes a group's children.
import { allGatherSingle, barrier } from "../calls/collectives.js";
import type { MethodRow } from "../calls/request.js";
import type { Dispatcher } from "./dispatcher.js";
import type { GroupState, Splits } from "./group-state.js";
import {
  checkGroupOptions,
  checkMembers,
  childId,
  meshMembers,
  splitChoice,
  splitMembers,
} from "./partition.js";
import type { GroupOptions, SplitOptions } from "./partition.js";

export class Subgroups {
  readonly #parent: GroupState;
  readonly #calls: Dispatcher;
  /** How often each list of ranks has been made a group. Members count alike, so ids need no message. */
  readonly #timesMade = new Map<string, number>();

  constructor(parent: GroupState, calls: Dispatcher) {
    this.#parent = parent;
    this.#calls = calls;
  }

  of(ranks: readonly number[], options: GroupOptions): GroupState | null {
    const timeoutMs = this.#timeoutOf("newGroup", options);
    checkMembers(this.#parent.ranks.length, ranks);
    if (!ranks.includes(this.#parent.rank)) return null;
    const key = ranks.join();
    const times = (this.#timesMade.get(key) ?? 0) + 1;
    this.#timesMade.set(key, times);
    return this.#child(`time ${times}`, ranks, timeoutMs);
  }

  split(options: SplitOptions): Promise<GroupState | null> {
    const { color, key = 0, ...others } = options ?? {};
    return this.#split("split", color, key, others);
  }

  async splitByHost(options: GroupOptions): Promise<GroupState> {
    return (await this.#split("splitByHost", this.#parent.localMembers[0]!, 0, options))!;
  }

  async #split(
    method: string,
    color: number | null,
    key: number,
    options: GroupOptions,
  ): Promise<GroupState | null> {
    const choices = new Float64Array(2 * this.#parent.ranks.length);
    let splits: Splits = [];
    let timeoutMs = NaN;
    // The options are checked inside the call, so that a refusal still takes a sequence number.
    const row: MethodRow<"allGatherSingle"> = {
      ...allGatherSingle,
      describe: (request) => {
        const choice = splitChoice(color, key);
        timeoutMs = this.#timeoutOf(method, options);
        splits = this.#parent.announceSplit(color, key);
        return allGatherSingle.describe(request, choices, choice);
      },
    };
    const gathered = this.#calls.start(row, { label: method });
    const { sequence } = this.#calls;
    await gathered;
    const ranks = splitMembers(choices, this.#parent.rank);
    return ranks.length > 0 ? this.#child(`call ${sequence}`, ranks, timeoutMs, splits) : null;
  }

  async mesh(
    axes: Readonly<Record<string, number>>,
    options: GroupOptions,
  ): Promise<[axis: string, GroupState][]> {
    const timeoutMs = this.#timeoutOf("mesh", options);
    const lines = meshMembers(this.#parent.ranks.length, this.#parent.rank, axes);
    const sequence = this.#calls.sequence + 1;
    // Made before the barrier, so that a rank on which it fails can free those that have passed it.
    const groups = lines.map(([axis, ranks], index): [string, GroupState] => [
      axis,
      this.#child(`call ${sequence}.${index}`, ranks, timeoutMs, this.#announce(ranks)),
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

  #timeoutOf(method: string, options: GroupOptions): number {
    const { world, timeoutMs } = this.#parent;
    return checkGroupOptions(method, options, world.warnings) ?? timeoutMs;
  }

  #announce(ranks: readonly number[]): Splits {
    return this.#parent.announceSplit(ranks[0]!, ranks.indexOf(this.#parent.rank));
  }

  #child(
    occasion: string,
    ranks: readonly number[],
    timeoutMs: number,
    splits?: Splits,
  ): GroupState {
    const parent = this.#parent;
    if (parent.terminalError) throw parent.terminalError;
    const id = childId(parent.id, `${occasion}: ${ranks.join()}`);
    return parent.adopt(
      parent.derive(
        id,
        ranks.map((rank) => parent.ranks[rank]!),
        splits,
        timeoutMs,
      ),
    );
  }
}
