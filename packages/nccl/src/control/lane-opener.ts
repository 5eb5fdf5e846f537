// Makes each NCCL communicator when one of its ranks first needs it, with no help from JavaScript
// on the others.
import { COLLECTIVE_LANE, isOutgoing, mirror, peerOf } from "../lanes.js";
import { native } from "../native.js";
import type { GroupSetup, Predecessor } from "./messages.js";
import type { Roster } from "./roster.js";

export class LaneOpener {
  readonly #roster: Roster;
  readonly #handle: number;
  readonly #predecessor: Predecessor | undefined;
  readonly #founded = new Set<number>();
  readonly #canShrink: boolean[] = [];
  #owesAnswer = false;

  constructor(roster: Roster, { handle, predecessor }: GroupSetup) {
    this.#roster = roster;
    this.#handle = handle;
    this.#predecessor = predecessor;
    if (predecessor) native().inherit(handle, predecessor.handle);
  }

  /** The communicator's rank 0 makes its id, so any other rank asks that one to. */
  need(lane: number): void {
    const roster = this.#roster;
    const founder = this.#membersOf(lane)[0]!;
    if (founder !== roster.rank) {
      return roster.send(founder, { kind: "wantLane", lane: mirror(lane, roster.rank) });
    }
    if (this.#founded.has(lane)) return;
    this.#founded.add(lane);
    if (lane === COLLECTIVE_LANE && this.#predecessor) roster.tellAll({ kind: "askShrink" });
    else this.#found(lane);
  }

  join(lane: number, id: Uint8Array): void {
    const members = this.#membersOf(lane);
    native().openLane(this.#handle, lane, id, members.indexOf(this.#roster.rank), members.length);
  }

  onAskShrink(): void {
    this.#owesAnswer = true;
    this.answerIfKnown();
  }

  answerIfKnown(): void {
    const can = this.#owesAnswer ? native().canShrink(this.#handle) : undefined;
    if (can === undefined) return;
    this.#owesAnswer = false;
    this.#roster.send(0, { kind: "canShrink", can });
  }

  /** All members must call NCCL's shrink, so if one cannot, they start afresh. */
  onCanShrink(can: boolean): void {
    if (this.#canShrink.push(can) < this.#roster.members.length) return;
    if (this.#canShrink.includes(false)) this.#found(COLLECTIVE_LANE);
    else this.#roster.tellAll({ kind: "shrink" });
  }

  shrink(): void {
    native().shrinkLane(this.#handle, Int32Array.from(this.#predecessor!.lostRanks));
  }

  #found(lane: number): void {
    const id = native().uniqueId();
    const theirLane = mirror(lane, this.#roster.rank);
    for (const peer of this.#membersOf(lane).slice(1)) {
      this.#roster.send(peer, { kind: "lane", lane: theirLane, id });
    }
    this.join(lane, id);
  }

  #membersOf(lane: number): readonly number[] {
    const { rank, members } = this.#roster;
    if (lane === COLLECTIVE_LANE) return members;
    return isOutgoing(lane) ? [rank, peerOf(lane)] : [peerOf(lane), rank];
  }
}
