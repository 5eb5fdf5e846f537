// Finds out whom a slow call is waiting for, by asking the ranks how far they are.
import { COLLECTIVE_LANE, peerOf } from "../lanes.js";
import type { LateJob } from "../native.js";
import type { Progress } from "./messages.js";
import type { Roster } from "./roster.js";

/** Control threads answer at once, so one that takes longer is frozen or lacks the group. */
const ANSWER_WITHIN_MS = 1000;

export interface Finding {
  /** The ranks that have not made the call. */
  readonly absent: readonly number[];
  readonly story: string;
}

export class Inquiry {
  readonly job: number;
  readonly #roster: Roster;
  readonly #late: LateJob;
  readonly #suspects: readonly number[];
  readonly #answers = new Map<number, Progress>();
  readonly #started = performance.now();

  /** `unheard` are the peers of a point-to-point call whose claims have not come. */
  constructor(roster: Roster, late: LateJob, unheard: readonly number[]) {
    const { job, sequence, lanes } = late;
    const isCollective = sequence > 0 || lanes.includes(COLLECTIVE_LANE);
    this.job = job;
    this.#roster = roster;
    this.#late = late;
    this.#suspects = isCollective
      ? roster.others
      : [...new Set([...lanes.map(peerOf), ...unheard])];
  }

  ask(): void {
    for (const peer of this.#suspects) this.#roster.send(peer, { kind: "ask" });
  }

  onAnswer(from: number, progress: Progress): void {
    this.#answers.set(from, progress);
  }

  /** Nothing until all have answered or had their time. */
  finding(): Finding | undefined {
    const roster = this.#roster;
    const { sequence, timeoutMs, ageMs } = this.#late;
    const allAnswered = this.#suspects.every((peer) => this.#answers.has(peer));
    if (!allAnswered && performance.now() - this.#started < ANSWER_WITHIN_MS) return undefined;

    const absent = this.#suspects.filter(
      (peer) => sequence === 0 || (this.#answers.get(peer)?.sequence ?? 0) < sequence,
    );
    const waited = `${roster.name(roster.rank)} waited ${Math.min(ageMs, timeoutMs)} ms`;
    const call = sequence > 0 ? `in call #${sequence} ` : "";
    const whom = absent.map((peer) => this.#describe(peer)).join("; and for ");
    return { absent, story: `${waited} ${call}for ${whom || "NCCL, though no rank is missing"}` };
  }

  #describe(peer: number): string {
    const name = this.#roster.name(peer);
    const progress = this.#answers.get(peer);
    if (!progress) return `${name}, which has not made this group or does not answer`;
    if (progress.sequence === 0) return `${name}, which has made no collective call`;
    return `${name}, whose last collective was ${progress.method ?? "call"} #${progress.sequence}`;
  }
}
