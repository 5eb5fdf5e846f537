// Rank 0's side of the handshake: it welcomes each rank, checks it, and publishes the roster.
import type { Store } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { Attempt, announce } from "./attempt.js";
import { GRACE_MS, listRanks, ranksNotIn, warnIfSlow } from "./failure.js";
import { type Hello, claimedTwice, findDisagreement } from "./hello.js";
import { RendezvousRound, firstOf } from "./round.js";
import { type Role, leftKey } from "./role.js";
import type { StoreEndpoint } from "./store-endpoint.js";

export class Leader implements Role {
  readonly attempt: Attempt;
  readonly self: Hello;
  readonly #store: Store;
  readonly #endpoint: StoreEndpoint;
  readonly #round: RendezvousRound;
  /** Every process that was welcomed, including duplicates and those with other settings. */
  readonly #welcomed: Hello[] = [];
  readonly #byRank = new Map<number, Hello>();
  #hellosRead = 0;
  /** Whether a later round has opened, to which new processes now go. */
  #superseded = false;

  private constructor(
    store: Store,
    endpoint: StoreEndpoint,
    round: RendezvousRound,
    attempt: Attempt,
    self: Hello,
  ) {
    this.attempt = attempt;
    this.self = self;
    this.#store = store;
    this.#endpoint = endpoint;
    this.#round = round;
    this.#byRank.set(0, this.self);
  }

  static async start(store: Store, endpoint: StoreEndpoint, self: Hello, deadline: Deadline) {
    const round = await RendezvousRound.open(store, self);
    return new Leader(store, endpoint, round, new Attempt(store, self, deadline), self);
  }

  async roster(hint?: string): Promise<Hello[]> {
    const { attempt } = this;
    await warnIfSlow(
      attempt.deadline,
      this.#gather(hint),
      () => `rank 0 is waiting in ${this.#endpoint.name} for ${listRanks(this.#missing())}`,
      hint,
    );
    const roster = [...this.#byRank.values()].toSorted((a, b) => a.rank - b.rank);
    await attempt.store.set("roster", JSON.stringify(roster));
    return roster;
  }

  async #gather(hint: string | undefined): Promise<void> {
    const { attempt, self } = this;
    const round = this.#round;
    const watching = new AbortController();
    // A store that is lost fails the other waits too, so this one need not report it.
    this.#watchForDuplicate(watching.signal).catch(() => {});
    try {
      // Hellos beyond a full group are duplicates, and must not go unnoticed.
      while (this.#byRank.size < self.size || this.#hellosRead < (await round.countHellos())) {
        const hello = await attempt.until(
          (wait) => round.hello(this.#hellosRead + 1, wait),
          async () => attempt.neverJoined(this.#missing(), hint),
        );
        await this.#admit(hello);
      }
    } finally {
      watching.abort();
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
    this.#welcomed.push(hello);
    this.#byRank.set(hello.rank, holder ?? hello);
    await this.#round.welcome(hello, this.self);
    if (error) throw error;
  }

  /** Only a second rank 0 opens a round while this one is in use. Both attempts must fail. */
  async #watchForDuplicate(signal: AbortSignal): Promise<void> {
    const timeoutMs = this.attempt.deadline.remainingMs;
    const duplicate = await this.#round.nextLeader({ timeoutMs, signal });
    this.#superseded = true;
    const failure = claimedTwice(this.self, duplicate);
    await announce(this.#store, duplicate, failure);
    await this.attempt.fail(failure);
  }

  #missing(): number[] {
    return ranksNotIn(this.#byRank, this.self.size);
  }

  async leave(): Promise<void> {
    if (!this.#endpoint.hostedByRankZero) return;
    const { attempt } = this;
    const keys = [this.self, ...this.#welcomed.toSorted((a, b) => a.rank - b.rank)].map(leftKey);
    await attempt.store.set(keys[0]!, "1");
    await attempt.until(
      (wait) => attempt.store.wait(keys, wait),
      () => attempt.stalled(keys, "finish connecting"),
    );
  }

  async leaveAfterFailure(): Promise<void> {
    // Admitting late ranks usually ends in a timeout, which is no error.
    if (!this.#superseded) await this.#admitLatecomers().catch(() => {});
    if (!this.#endpoint.hostedByRankZero) return;
    await this.attempt.store.wait(this.#welcomed.map(leftKey), { timeoutMs: GRACE_MS });
  }

  /** Ranks that start a moment after the failure would otherwise wait out their whole timeout. */
  async #admitLatecomers(): Promise<void> {
    const grace = new Deadline(Math.min(GRACE_MS, this.attempt.deadline.remainingMs));
    const largestSize = () =>
      this.#welcomed.reduce((n, { size }) => Math.max(n, size), this.self.size);
    while (this.#byRank.size < largestSize()) {
      const hello = await firstOf(grace, (wait) => this.#round.hello(this.#hellosRead + 1, wait));
      await this.#admit(hello).catch(() => {});
    }
  }
}
