// Finds out whom a call that has timed out was waiting for, by asking the ranks how far they are.
import type { Failure } from "../errors.js";
import { COLLECTIVE_LANE, peerOf } from "../lanes.js";
import type { OverdueJob } from "../native.js";
import type { Progress } from "./messages.js";
import type { Roster } from "./roster.js";

/** Control threads answer at once, so one that takes longer is frozen or lacks the group. */
const ANSWER_WITHIN_MS = 1000;

export class Inquiry {
  readonly job: number;
  readonly #roster: Roster;
  readonly #overdue: OverdueJob;
  readonly #suspects: readonly number[];
  readonly #answers = new Map<number, Progress>();
  readonly #started = performance.now();

  /** `unheard` are the peers of a point-to-point call whose claims have not come. */
  constructor(roster: Roster, overdue: OverdueJob, unheard: readonly number[]) {
    const { job, sequence, lanes } = overdue;
    const isCollective = sequence > 0 || lanes.includes(COLLECTIVE_LANE);
    this.job = job;
    this.#roster = roster;
    this.#overdue = overdue;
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

  /** The failure, once all have answered or had their time. */
  verdict(): Failure | undefined {
    const roster = this.#roster;
    const { sequence, timeoutMs } = this.#overdue;
    const allAnswered = this.#suspects.every((peer) => this.#answers.has(peer));
    if (!allAnswered && performance.now() - this.#started < ANSWER_WITHIN_MS) return undefined;

    const late = this.#suspects.filter(
      (peer) => sequence === 0 || (this.#answers.get(peer)?.sequence ?? 0) < sequence,
    );
    const waited = `${roster.name(roster.rank)} waited ${timeoutMs} ms`;
    const call = sequence > 0 ? `in call #${sequence} ` : "";
    const message =
      late.length > 0
        ? `${waited} ${call}for ${late.map((peer) => this.#describe(peer)).join("; and for ")}. ` +
          "Make sure that the ranks make the same calls, or raise timeoutMs"
        : `${waited} ${call}for NCCL, though no rank is missing. With checkCalls off, the ranks ` +
          "may disagree on a call. Otherwise run with NCCL_DEBUG=INFO, or raise timeoutMs";
    return roster.failure("ERR_DIST_TIMEOUT", message, late);
  }

  #describe(peer: number): string {
    const name = this.#roster.name(peer);
    const progress = this.#answers.get(peer);
    if (!progress) return `${name}, which has not made this group or does not answer`;
    if (progress.sequence === 0) return `${name}, which has made no collective call`;
    return `${name}, whose last collective was ${progress.method ?? "call"} #${progress.sequence}`;
  }
}
