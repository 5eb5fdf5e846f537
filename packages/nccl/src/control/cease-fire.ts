// Holds back a failed group's abort until no other member can take its effects for a result.
// native/lease.h says why.
import { beatMs } from "./mesh.js";
import type { ControlSettings } from "./messages.js";
import type { Roster } from "./roster.js";

/** Twice a lease's term. */
const SILENCE_MS = 1000;

export class CeaseFire {
  readonly #roster: Roster;
  readonly #settings: ControlSettings;
  readonly #stopped = new Set<number>();
  #announcedAt = Infinity;

  constructor(roster: Roster, settings: ControlSettings) {
    this.#roster = roster;
    this.#settings = settings;
  }

  /** This rank has told the others of the failure. */
  onAnnounced(): void {
    this.#announcedAt = performance.now();
  }

  /** `peer` has failed the group too, or freed it. */
  onStopped(peer: number): void {
    this.#stopped.add(peer);
  }

  holds(): boolean {
    const roster = this.#roster;
    const waited = performance.now() - this.#announcedAt;
    // A rank behind a cut link is told nothing, but gives this one up within two heartbeats.
    const patience = (peer: number) =>
      SILENCE_MS + (roster.lossOf(peer) ? 2 * beatMs(this.#settings) : 0);
    return roster.others.every(
      (peer) =>
        this.#stopped.has(peer) || roster.lossOf(peer) === "dead" || waited >= patience(peer),
    );
  }
}
