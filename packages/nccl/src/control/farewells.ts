// Orderly leaving. A kernel can end while NCCL still has its data to deliver, so a rank keeps its
// communicators until each peer has finished the calls that the two share.
import { native } from "../native.js";
import type { Ledger } from "./ledger.js";
import type { Progress } from "./messages.js";
import type { Roster } from "./roster.js";

export class Farewells {
  /** The peers that make no more calls, and how far they got. */
  readonly leavers = new Map<number, Progress>();
  /** The peers whose release this rank waits for, once it is leaving. */
  readonly awaited = new Set<number>();
  /** The peers that have freed the group, having finished all their calls or failed. */
  readonly gone = new Set<number>();
  readonly #roster: Roster;
  readonly #ledger: Ledger;
  readonly #handle: number;
  readonly #unreleased = new Set<number>();

  constructor(roster: Roster, ledger: Ledger, handle: number) {
    this.#roster = roster;
    this.#ledger = ledger;
    this.#handle = handle;
  }

  leave(): void {
    const roster = this.#roster;
    for (const peer of roster.others) {
      const progress = this.#ledger.progressFor(peer, roster.rank);
      const shareCalls = progress.marks.some(([, mark]) => mark > 0);
      if (shareCalls && !this.gone.has(peer)) this.awaited.add(peer);
      roster.send(peer, { kind: "leaving", progress });
    }
  }

  onLeaving(from: number, progress: Progress): void {
    this.leavers.set(from, progress);
    this.#unreleased.add(from);
  }

  onLeft(from: number): void {
    this.gone.add(from);
    this.awaited.delete(from);
  }

  /** Whether this rank has made calls that a leaver never will. */
  isAheadOf({ marks }: Progress): boolean {
    return marks.some(([lane, mark]) => this.#ledger.mark(lane) > mark);
  }

  releaseFinished(): void {
    for (const peer of this.#unreleased) {
      const { marks } = this.leavers.get(peer)!;
      if (marks.some(([lane, mark]) => native().finishedOn(this.#handle, lane) < mark)) continue;
      this.#unreleased.delete(peer);
      this.#roster.send(peer, { kind: "released" });
    }
  }
}
