// A group's members as its control thread reaches and names them. Ranks here are relative to the group.
import type { DistErrorCode } from "@rankwise/core";
import type { Failure } from "../errors.js";
import type { Loss, Mesh } from "./mesh.js";
import type { ControlSettings, GroupSetup, PeerMessage } from "./messages.js";

export class Roster {
  readonly rank: number;
  readonly members: readonly number[];
  readonly others: readonly number[];
  readonly #setup: GroupSetup;
  readonly #hosts: readonly string[];
  readonly #mesh: Mesh;

  constructor(setup: GroupSetup, { hosts }: ControlSettings, mesh: Mesh) {
    this.rank = setup.rank;
    this.members = [...setup.worldRanks.keys()];
    this.others = this.members.filter((member) => member !== setup.rank);
    this.#setup = setup;
    this.#hosts = hosts;
    this.#mesh = mesh;
  }

  send(to: number, message: PeerMessage): void {
    this.#mesh.send(this.worldRank(to), this.#setup.id, message);
  }

  tellOthers(message: PeerMessage): void {
    for (const peer of this.others) this.send(peer, message);
  }

  /** This rank included. */
  tellAll(message: PeerMessage): void {
    this.tellOthers(message);
    this.send(this.rank, message);
  }

  lossOf(rank: number): Loss | undefined {
    return this.#mesh.lossOf(this.worldRank(rank));
  }

  hears(rank: number): boolean {
    return this.#mesh.hears(this.worldRank(rank));
  }

  worldRank(rank: number): number {
    return this.#setup.worldRanks[rank]!;
  }

  name(rank: number): string {
    return `rank ${this.worldRank(rank)} (host ${this.#hosts[this.worldRank(rank)]})`;
  }

  failure(code: DistErrorCode, message: string, culprits: readonly number[]): Failure {
    const worldRanks = [...new Set(culprits)].map((rank) => this.worldRank(rank));
    return { code, message, worldRanks: worldRanks.toSorted((a, b) => a - b) };
  }
}
