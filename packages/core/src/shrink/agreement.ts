// How the survivors of a failed group agree on who is left: a state machine with no I/O or clock.
//
// Each rank has a *view*, the ranks that it would go on with, which only ever shrinks. It reports
// every change to everyone. When all ranks in its view report that same view, and they are a quorum,
// it *votes*. When all of them have voted in that view, the vote is the *verdict*. It passes the
// verdict to everyone before it acts on it, so nobody needs it again. The lowest rank of a view only
// arbitrates whom to drop: nothing below depends on it, so it can die like any other.
//
// Why there is one verdict. Let views A and B each reach one.
//
// 1. If they share a rank, that rank held both, so one contains the other, say B ⊆ A. All who vote in
//    one view vote alike, since they work from the same reports. Every rank of A voted for A's
//    verdict before it left A, and a view whose ranks all bring the same vote keeps it. So every
//    view inside A, B included, votes for A's verdict.
// 2. They cannot be disjoint. A quorum is a strict majority of the ranks not proven dead, and a death
//    counts only if the dead rank's last report still held the rank that counts it. Every rank of A
//    reported A, which holds nobody in B, so nobody in B counts a death in A: B outnumbers A. In the
//    same way A outnumbers B.
//
// Step 2 assumes that proof of a rank's death comes after its reports. If they were lost for good in a
// partition, those who saw it die cannot know that it had gone on without them. So a second verdict
// takes all of: a partition, a death in a group that had already agreed, and a proof that got through.
// It also assumes that the proofs are true. A *strict* quorum counts no deaths, and so assumes neither:
// two majorities of all the ranks share one.
import { allOf, has, only, ranksOf, setOf } from "./rank-set.js";
import type { RankSet } from "./rank-set.js";

/** Whom the survivors must be a majority of: the members not proven dead, or with `"strict"` all. */
export type Quorum = "living" | "strict";

export interface Verdict {
  readonly members: RankSet;
  readonly lastCompleted: number;
}

interface Report {
  /** Empty once the rank has given up. */
  readonly view: RankSet;
  /** The last collective that it completed. */
  readonly completed: number;
  /** Its latest vote, and the view that it was cast in. */
  readonly vote: { readonly view: RankSet; readonly verdict: Verdict } | undefined;
}

export type Message = { readonly report: Report } | { readonly verdict: Verdict };

/** Why a rank gave up. The ranks in none of these sets fell silent, or never asked. */
export interface Minority {
  readonly view: RankSet;
  readonly dead: RankSet;
  /** Those that gave up, or went on without it. */
  readonly estranged: RankSet;
}

export interface Step {
  /** For every other member, lost or not. It must be sent before the outcome is acted on. */
  readonly message?: Message;
  /** It ends the agreement here. A verdict may leave this rank out. */
  readonly outcome?: { readonly verdict: Verdict } | { readonly minority: Minority };
}

const hasVoted = ({ view, vote }: Report): boolean => vote?.view === view;

const isSame = (a: Verdict, b: Verdict | undefined): boolean =>
  a.members === b?.members && a.lastCompleted === b.lastCompleted;

function verdictFor(view: RankSet, reports: readonly Report[]): Verdict {
  const cast = reports.find(hasVoted)?.vote?.verdict;
  if (cast) return cast;
  const earlier = reports[0]!.vote?.verdict;
  if (earlier && reports.every(({ vote }) => isSame(earlier, vote?.verdict))) return earlier;
  return { members: view, lastCompleted: Math.min(...reports.map(({ completed }) => completed)) };
}

/** Tell it what has happened, then take a `step()`. */
export class Agreement {
  readonly #rank: number;
  readonly #everyone: RankSet;
  readonly #quorum: Quorum;
  /** Each rank's latest, this one's included. */
  readonly #reports = new Map<number, Report>();
  #announced: Report | undefined;
  #verdict: Verdict | undefined;
  #minority: Minority | undefined;
  #silent: RankSet = 0n;
  #dead: RankSet = 0n;
  #estranged: RankSet = 0n;
  #late: RankSet = 0n;
  /** Those heard from since the last timeout. */
  #heard: RankSet = 0n;
  #hasTimedOut = false;

  constructor(rank: number, size: number, completed: number, quorum: Quorum) {
    this.#rank = rank;
    this.#quorum = quorum;
    this.#everyone = allOf(size);
    this.#reports.set(rank, { view: this.#everyone, completed, vote: undefined });
  }

  receive(from: number, message: Message): void {
    if ("verdict" in message) {
      this.#verdict = message.verdict;
      return;
    }
    this.#reports.set(from, message.report);
    this.#heard |= only(from);
    if (!has(message.report.view, this.#rank)) this.#estranged |= only(from);
  }

  lose(rank: number, dead: boolean): void {
    if (dead) this.#dead |= only(rank);
    else this.#silent |= only(rank);
  }

  /** Drops the ranks that have kept this one waiting, without a word, since the last timeout. */
  timeOut(): void {
    this.#late |= setOf(this.awaited()) & ~this.#heard;
    this.#narrow(~this.#late);
    this.#heard = 0n;
    this.#hasTimedOut = true;
  }

  /** The ranks that this one dropped on its own evidence, and that may still be running. */
  get suspected(): RankSet {
    return (this.#silent | this.#estranged | this.#late) & ~this.#dead;
  }

  /** The ranks whose next report this one needs. */
  awaited(): number[] {
    const own = this.#own;
    return ranksOf(own.view).filter((rank) => {
      const report = this.#reports.get(rank);
      return report?.view !== own.view || (hasVoted(own) && !hasVoted(report));
    });
  }

  step(): Step {
    this.#narrow(~(this.#silent | this.#dead | this.#estranged));
    this.#reconcile();
    this.#vote();
    const verdict = this.#verdict;
    if (verdict) return { message: { verdict }, outcome: { verdict } };

    const { view } = this.#own;
    // A rank dropped on another's word may yet prove dead here too.
    const unknown = this.#hasTimedOut ? 0n : ~(view | this.#silent | this.#estranged);
    if (!this.#minority && !this.#isQuorum(this.#provenDead | unknown)) {
      this.#minority = { view, dead: this.#provenDead, estranged: this.#estranged };
      this.#narrow(0n);
    }
    const report = this.#own;
    const news = report === this.#announced ? {} : { message: { report } };
    this.#announced = report;
    const minority = this.#minority;
    return minority && !this.#mayHearVerdict() ? { ...news, outcome: { minority } } : news;
  }

  /** A last step that spares the others waiting for this rank. */
  withdraw(): Step {
    return { message: { report: { ...this.#own, view: 0n } } };
  }

  get #own(): Report {
    return this.#reports.get(this.#rank)!;
  }

  get #provenDead(): RankSet {
    return this.#dead & ~this.#estranged;
  }

  #isQuorum(dead: RankSet): boolean {
    const counted = this.#quorum === "strict" ? this.#everyone : this.#everyone & ~dead;
    return 2 * ranksOf(this.#own.view).length > ranksOf(counted).length;
  }

  /** Others that are still at it may keep a vote which holds this rank. */
  #mayHearVerdict(): boolean {
    const lost = this.#silent | this.#dead;
    const isAtIt = ([rank, { view }]: [number, Report]) => view !== 0n && !has(lost, rank);
    return !this.#hasTimedOut && [...this.#reports].some(isAtIt);
  }

  #narrow(kept: RankSet): void {
    const own = this.#own;
    const view = own.view & kept;
    if (view !== own.view) this.#reports.set(this.#rank, { ...own, view });
  }

  // Were everyone to take everyone's word, the two ends of a cut link would have each other dropped.
  // So the lowest rank takes the word of those that it still holds, and the rest take its word.
  #reconcile(): void {
    const members = ranksOf(this.#own.view);
    for (const rank of members[0] === this.#rank ? members : members.slice(0, 1)) {
      const report = this.#reports.get(rank);
      if (report && has(this.#own.view, rank)) this.#narrow(report.view);
    }
  }

  #vote(): void {
    const { view, completed } = this.#own;
    if (!hasVoted(this.#own)) {
      if (this.awaited().length > 0 || !this.#isQuorum(this.#provenDead)) return;
      const reports = ranksOf(view).map((rank) => this.#reports.get(rank)!);
      const vote = { view, verdict: verdictFor(view, reports) };
      this.#reports.set(this.#rank, { view, completed, vote });
    }
    if (this.awaited().length === 0) this.#verdict ??= this.#own.vote!.verdict;
  }
}
