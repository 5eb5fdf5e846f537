// Rank 0's side of the handshake: it welcomes each rank, checks it, and publishes the roster.
import type { Store } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { Attempt, announce } from "./attempt.js";
import { GRACE_MS, listRanks, ranksNotIn, warnIfSlow } from "./failure.js";
import { type Hello, claimedTwice, findDisagreement } from "./hello.js";
import { Lobby, firstOf } from "./lobby.js";
import { type Role, departureKey } from "./role.js";
import type { Venue } from "./venue.js";

export class Leader implements Role {
  readonly attempt: Attempt;
  readonly self: Hello;
  readonly #store: Store;
  readonly #venue: Venue;
  readonly #lobby: Lobby;
  /** Everyone who was welcomed, rightful member or not. */
  readonly #guests: Hello[] = [];
  readonly #byRank = new Map<number, Hello>();
  #hellosRead = 0;
  /** Whether newcomers now go to another lobby. */
  #superseded = false;

  private constructor(store: Store, venue: Venue, lobby: Lobby, attempt: Attempt) {
    this.attempt = attempt;
    this.self = attempt.leader;
    this.#store = store;
    this.#venue = venue;
    this.#lobby = lobby;
    this.#byRank.set(0, this.self);
  }

  static async start(store: Store, venue: Venue, self: Hello, deadline: Deadline) {
    const lobby = await Lobby.open(store, self);
    return new Leader(store, venue, lobby, new Attempt(store, self, deadline));
  }

  async roster(): Promise<Hello[]> {
    const { attempt } = this;
    await warnIfSlow(
      attempt.deadline,
      this.#gather(),
      () => `rank 0 is waiting in ${this.#venue.name} for ${listRanks(this.#missing())}`,
    );
    const roster = [...this.#byRank.values()].toSorted((a, b) => a.rank - b.rank);
    await attempt.store.set("roster", JSON.stringify(roster));
    return roster;
  }

  async #gather(): Promise<void> {
    const { attempt, self } = this;
    const lobby = this.#lobby;
    const watchingForRival = new AbortController();
    // A store that is lost fails the other waits too, so this one need not report it.
    this.#watchForRival(watchingForRival.signal).catch(() => {});
    try {
      // Hellos beyond a full group are duplicates, and must not go unnoticed.
      while (this.#byRank.size < self.size || this.#hellosRead < (await lobby.countHellos())) {
        const hello = await attempt.until(
          (wait) => lobby.hello(this.#hellosRead + 1, wait),
          async () => attempt.neverJoined(this.#missing()),
        );
        await this.#admit(hello);
      }
    } finally {
      watchingForRival.abort();
    }
  }

  async #admit(hello: Hello): Promise<void> {
    const holder = this.#byRank.get(hello.rank);
    this.#hellosRead++;
    // A process that has seen this attempt fail, and is back for the next one, should wait for that.
    const isBack = holder && holder.network === hello.network && holder.pid === hello.pid;
    if (isBack && (await this.attempt.hasFailed())) return;

    const failure = findDisagreement(this.self, hello) ?? (holder && claimedTwice(holder, hello));
    const error = failure && (await this.attempt.fail(failure));
    this.#guests.push(hello);
    this.#byRank.set(hello.rank, holder ?? hello);
    await this.#lobby.welcome(hello, this.self);
    if (error) throw error;
  }

  /** Only a second rank 0 opens a lobby while this one is in use. Both attempts must fail. */
  async #watchForRival(signal: AbortSignal): Promise<void> {
    const timeoutMs = this.attempt.deadline.remainingMs;
    const rival = await this.#lobby.nextLeader({ timeoutMs, signal });
    this.#superseded = true;
    const failure = claimedTwice(this.self, rival);
    await announce(this.#store, rival, failure);
    await this.attempt.fail(failure);
  }

  #missing(): number[] {
    return ranksNotIn(this.#byRank, this.self.size);
  }

  async leave(): Promise<void> {
    if (!this.#venue.hostedByRankZero) return;
    const { attempt } = this;
    const keys = [this.self, ...this.#guests.toSorted((a, b) => a.rank - b.rank)].map(departureKey);
    await attempt.store.set(keys[0]!, "1");
    await attempt.until(
      (wait) => attempt.store.wait(keys, wait),
      () => attempt.stalled(keys, "finish connecting"),
    );
  }

  async leaveAfterFailure(): Promise<void> {
    // Running out of time is the usual way for this to end.
    if (!this.#superseded) await this.#admitLatecomers().catch(() => {});
    if (!this.#venue.hostedByRankZero) return;
    await this.attempt.store.wait(this.#guests.map(departureKey), { timeoutMs: GRACE_MS });
  }

  /** Ranks that start a moment after the failure would otherwise wait out their whole timeout. */
  async #admitLatecomers(): Promise<void> {
    const grace = new Deadline(Math.min(GRACE_MS, this.attempt.deadline.remainingMs));
    const largestSize = () =>
      this.#guests.reduce((n, { size }) => Math.max(n, size), this.self.size);
    while (this.#byRank.size < largestSize()) {
      const hello = await firstOf(grace, (wait) => this.#lobby.hello(this.#hellosRead + 1, wait));
      await this.#admit(hello).catch(() => {});
    }
  }
}
