// One group's watchdog: it hears from the calling thread, the other members and the addon, and it
// decides when the group has failed and when it may be freed.
import { writeSync } from "node:fs";
import { messageOf } from "../errors.js";
import type { Failure } from "../errors.js";
import { CLOSING_JOB, native } from "../native.js";
import type { LateJob } from "../native.js";
import { CeaseFire } from "./cease-fire.js";
import { Checker } from "./checker.js";
import { Farewells } from "./farewells.js";
import { Inquiry } from "./inquiry.js";
import { LaneOpener } from "./lane-opener.js";
import { Ledger } from "./ledger.js";
import type {
  ControlSettings,
  GroupEvent,
  GroupRequest,
  GroupSetup,
  PeerMessage,
} from "./messages.js";
import type { Roster } from "./roster.js";

/** NCCL's error may be the echo of a rank's death or abort, whose own news is then on its way. */
const FAULT_GRACE_MS = 250;

export class Watchdog {
  readonly setup: GroupSetup;
  readonly ledger: Ledger;
  readonly #settings: ControlSettings;
  readonly #roster: Roster;
  readonly #emit: (event: GroupEvent) => void;
  readonly #checker: Checker;
  readonly #lanes: LaneOpener;
  readonly #farewells: Farewells;
  readonly #ceaseFire: CeaseFire;
  #intoTimeout: Inquiry | undefined;
  #intoSlowness: Inquiry | undefined;
  #failed = false;
  #aborted = false;
  #faultSeenAt: number | undefined;
  #closingSince: number | undefined;
  /** News for `shrink()`, kept until it asks. */
  #survivorBacklog: GroupEvent[] | undefined = [];

  constructor(
    setup: GroupSetup,
    settings: ControlSettings,
    roster: Roster,
    emit: (event: GroupEvent) => void,
  ) {
    this.setup = setup;
    this.ledger = new Ledger(setup.ledger);
    this.#settings = settings;
    this.#roster = roster;
    this.#emit = emit;
    this.#lanes = new LaneOpener(roster, setup);
    this.#ceaseFire = new CeaseFire(roster, settings);
    this.#farewells = new Farewells(roster, this.ledger, setup.handle);
    this.#checker = new Checker(roster, {
      approve: (job, deliveries) => {
        if (this.#failed) return;
        if (deliveries.length > 0) emit({ kind: "objects", job, deliveries });
        native().approve(setup.handle, job);
      },
      fail: (failure) => this.fail(failure),
    });
  }

  onRequest(request: GroupRequest): void {
    switch (request.kind) {
      case "announce":
        return this.#checker.announce(request.job, request.announcement);
      case "skipping":
        return this.#checker.onSkipping(request.from, request.reason);
      case "needLane":
        return this.#failed ? undefined : this.#lanes.need(request.lane);
      case "fail":
        return this.fail(request.failure);
      case "close":
        this.#closingSince = performance.now();
        return this.#failed ? undefined : this.#farewells.leave();
      case "watchSurvivors":
        this.#survivorBacklog?.forEach((event) => this.#emit(event));
        this.#survivorBacklog = undefined;
        return;
      case "tellSurvivor":
        return this.#roster.send(request.to, { kind: "survivor", bytes: request.bytes });
    }
  }

  onMessage(from: number, message: PeerMessage): void {
    if (message.kind === "survivor") return this.#forSurvivors({ ...message, from });
    if (message.kind === "failed" || message.kind === "left") this.#ceaseFire.onStopped(from);
    if (message.kind === "left") {
      this.#farewells.onLeft(from);
      return this.#forSurvivors({ kind: "lost", rank: from, dead: true });
    }
    if (this.#failed) return;
    switch (message.kind) {
      case "collective":
        return this.#checker.onCollective(from, message);
      case "transfer":
        return this.#checker.onTransfer(from, message.claim);
      case "wantLane":
        return this.#lanes.need(message.lane);
      case "lane":
        return this.#lanes.join(message.lane, message.id);
      case "askShrink":
        return this.#lanes.onAskShrink();
      case "canShrink":
        return this.#lanes.onCanShrink(message.can);
      case "shrink":
        return this.#lanes.shrink();
      case "ask": {
        const progress = this.ledger.progressFor(from, this.#roster.rank);
        return this.#roster.send(from, { kind: "answer", progress });
      }
      case "answer":
        this.#intoSlowness?.onAnswer(from, message.progress);
        return this.#intoTimeout?.onAnswer(from, message.progress);
      case "failed":
        return this.fail(this.#withBothEnds(message.failure, from, message.silent));
      case "leaving":
        return this.#farewells.onLeaving(from, message.progress);
      case "released":
        return void this.#farewells.awaited.delete(from);
    }
  }

  onLost(rank: number): void {
    if (this.#farewells.gone.has(rank)) return;
    const roster = this.#roster;
    const dead = roster.lossOf(rank) === "dead";
    const story = dead
      ? "died, or exited without closing the group"
      : `and ${roster.name(roster.rank)} lost touch for ${this.#settings.heartbeatTimeoutMs} ms: ` +
        "it is frozen, or the link between them is cut";
    const message = `${roster.name(rank)} ${story}. Look at its output, then restart the job or shrink() the group`;
    this.fail(roster.failure("ERR_DIST_PEER_LOST", message, [rank]), dead ? undefined : rank);
    this.#forSurvivors({ kind: "lost", rank, dead });
  }

  fail(failure: Failure, silent?: number): void {
    if (this.#failed) return;
    this.#failed = true;
    const mayLoseRanks =
      failure.code === "ERR_DIST_PEER_LOST" || failure.code === "ERR_DIST_TIMEOUT";
    // First, since the others take the message for a promise that no call succeeds here any more.
    native().fail(this.setup.handle, JSON.stringify(failure), mayLoseRanks);
    this.#roster.tellOthers({ kind: "failed", failure, silent });
    this.#ceaseFire.onAnnounced();
    this.#emit({ kind: "failed" });
    this.#abortIfSafe();
  }

  renewLease(): void {
    if (!this.#failed) native().renewLease(this.setup.handle);
  }

  failWith(error: unknown): void {
    const roster = this.#roster;
    const message = `the NCCL backend failed on ${roster.name(roster.rank)}: ${messageOf(error)}`;
    this.fail(roster.failure("ERR_DIST_BACKEND", message, [roster.rank]));
  }

  /** Every announcement up to collective number `sequence` must have been handed over. */
  patrol(sequence: number): void {
    if (this.#failed) return this.#abortIfSafe();
    this.#lanes.answerIfKnown();
    this.#checker.checkSkipped(sequence);
    this.#checkLeavers();
    this.#checkFault();
    this.#warnOfSlowness();
    this.#checkDeadlines();
    if (!this.#failed) this.#farewells.releaseFinished();
  }

  /** Once it is true the other members have been told, and only the addon's side is left to free. */
  finishClosing(): boolean {
    if (this.#closingSince === undefined) return false;
    const isDone = this.#farewells.awaited.size === 0 && native().isIdle(this.setup.handle);
    if (!(this.#failed ? this.#aborted : isDone)) return false;
    this.#roster.tellOthers({ kind: "left" });
    return true;
  }

  #abortIfSafe(): void {
    if (this.#aborted || !this.#ceaseFire.holds()) return;
    this.#aborted = true;
    native().abortLanes(this.setup.handle);
  }

  #checkLeavers(): void {
    const roster = this.#roster;
    for (const [peer, progress] of this.#farewells.leavers) {
      this.#checker.checkSkippedBy(peer, progress);
      if (!this.#farewells.isAheadOf(progress) && !this.#checker.awaits(peer)) continue;
      const message =
        `${roster.name(peer)} closed the group without its part in a call of ${roster.name(roster.rank)}. ` +
        "Make every rank finish its calls before it closes";
      return this.fail(roster.failure("ERR_DIST_PEER_LOST", message, [peer]));
    }
  }

  #checkFault(): void {
    const fault = native().fault(this.setup.handle);
    if (fault === undefined) return;
    this.#faultSeenAt ??= performance.now();
    if (performance.now() - this.#faultSeenAt >= FAULT_GRACE_MS) this.failWith(fault);
  }

  #inquire(late: LateJob): Inquiry {
    const { job } = late;
    const unheard =
      job === CLOSING_JOB ? [...this.#farewells.awaited] : this.#checker.awaitedBy(job);
    const inquiry = new Inquiry(this.#roster, late, unheard);
    inquiry.ask();
    return inquiry;
  }

  #warnOfSlowness(): void {
    const slow = this.#intoSlowness ? undefined : native().newlySlow(this.setup.handle);
    if (slow) this.#intoSlowness = this.#inquire(slow);
    const finding = this.#intoSlowness?.finding();
    if (!finding) return;
    this.#intoSlowness = undefined;
    try {
      // A worker's console goes through the calling thread, which may be blocked in that very call.
      writeSync(2, `rankwise: ${finding.story}\n`);
    } catch {
      // A full or closed stderr is no reason to fail the group.
    }
  }

  #checkDeadlines(): void {
    const overdue = native().overdue(this.setup.handle) ?? this.#overdueClose();
    if (!overdue || this.#faultSeenAt !== undefined) return;
    if (this.#intoTimeout?.job !== overdue.job) this.#intoTimeout = this.#inquire(overdue);
    const finding = this.#intoTimeout.finding();
    if (!finding) return;
    const { absent, story } = finding;
    const advice =
      absent.length > 0
        ? "Make sure that the ranks make the same calls"
        : "With checkCalls off, the ranks may disagree on a call. Otherwise run with NCCL_DEBUG=INFO";
    const message = `${story}. ${advice}, or raise timeoutMs`;
    this.fail(this.#roster.failure("ERR_DIST_TIMEOUT", message, absent));
  }

  #overdueClose(): LateJob | undefined {
    const { timeoutMs } = this.#settings;
    if (this.#closingSince === undefined) return undefined;
    if (performance.now() - this.#closingSince < timeoutMs) return undefined;
    return { job: CLOSING_JOB, sequence: 0, timeoutMs, ageMs: timeoutMs, lanes: [] };
  }

  /** A rank that hears both ends of a silence knows that it is the link that failed. */
  #withBothEnds(failure: Failure, reporter: number, silent: number | undefined): Failure {
    const roster = this.#roster;
    if (silent === undefined || !roster.hears(silent)) return failure;
    return roster.failure(failure.code, failure.message, [reporter, silent]);
  }

  #forSurvivors(event: GroupEvent): void {
    if (this.#survivorBacklog) this.#survivorBacklog.push(event);
    else this.#emit(event);
  }
}
