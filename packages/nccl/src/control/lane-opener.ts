// Makes each NCCL communicator when one of its ranks first needs it, with no help from JavaScript
// on the others.
import { COLLECTIVE_LANE, isOutgoing, mirror, peerOf } from "../lanes.js";
import { native } from "../native.js";
import type { Roster } from "./roster.js";

export class LaneOpener {
  readonly #roster: Roster;
  readonly #handle: number;
  readonly #founded = new Set<number>();

  constructor(roster: Roster, handle: number) {
    this.#roster = roster;
    this.#handle = handle;
  }

  /** The communicator's rank 0 makes its id, so any other rank asks that one to. */
  need(lane: number): void {
    const roster = this.#roster;
    const [founder, ...others] = this.#membersOf(lane);
    const theirLane = mirror(lane, roster.rank);
    if (founder !== roster.rank)
      return roster.send(founder!, { kind: "wantLane", lane: theirLane });
    if (this.#founded.has(lane)) return;
    this.#founded.add(lane);
    const id = native().uniqueId();
    for (const peer of others) roster.send(peer, { kind: "lane", lane: theirLane, id });
    this.join(lane, id);
  }

  join(lane: number, id: Uint8Array): void {
    const members = this.#membersOf(lane);
    native().openLane(this.#handle, lane, id, members.indexOf(this.#roster.rank), members.length);
  }

  #membersOf(lane: number): readonly number[] {
    const { rank, members } = this.#roster;
    if (lane === COLLECTIVE_LANE) return members;
    return isOutgoing(lane) ? [rank, peerOf(lane)] : [peerOf(lane), rank];
  }
}
