// One attempt to form a group: its own keys, and the first failure that any of its ranks reports.
import { PrefixStore, type Store, type WaitOptions } from "@rankwise/store";
import type { Deadline } from "@rankwise/store/runtime";
import type { DistError } from "../errors.js";
import {
  type Failure,
  GRACE_MS,
  isTimeout,
  listRanks,
  rendezvousError,
  settleWithin,
} from "./failure.js";
import type { Hello } from "./hello.js";
import { firstOf, getJson } from "./round.js";

/** What an attempt needs to know of its rank 0. */
type LeaderHello = Pick<Hello, "nonce" | "size">;

const keysOf = (store: Store, leader: LeaderHello) =>
  new PrefixStore(`rankwise/attempt/${leader.nonce}`, store);

/** Fails `leader`'s attempt unless it has failed already, and gives the failure that stands. */
export async function announce(
  store: Store,
  leader: LeaderHello,
  failure: Failure,
): Promise<Failure> {
  const first = await keysOf(store, leader).compareSet("failure", "", JSON.stringify(failure));
  return JSON.parse(first.toString()) as Failure;
}

export class Attempt {
  readonly store: Store;
  readonly deadline: Deadline;
  readonly #leader: LeaderHello;
  readonly #root: Store;
  readonly #watching = new AbortController();
  /** Rejects when any rank gives up or the store is lost. */
  readonly failure: Promise<never>;

  constructor(root: Store, leader: LeaderHello, deadline: Deadline) {
    this.store = keysOf(root, leader);
    this.deadline = deadline;
    this.#leader = leader;
    this.#root = root;
    this.failure = this.#watch();
    this.failure.catch(() => {});
  }

  async #watch(): Promise<never> {
    const { signal } = this.#watching;
    const timeoutMs = this.deadline.remainingMs;
    const failure = await getJson<Failure>(this.store, "failure", { timeoutMs, signal }).catch(
      // A timeout here is ignored: the wait in progress reports it, and names the late ranks.
      (error: unknown) => (isTimeout(error) ? new Promise<never>(() => {}) : Promise.reject(error)),
    );
    throw rendezvousError(failure);
  }

  stopWatching(): void {
    this.#watching.abort();
  }

  hasFailed(): Promise<boolean> {
    return this.store.check(["failure"]);
  }

  /** Tells every rank, and gives the error to throw, which is another rank's if that came first. */
  async fail(failure: Failure): Promise<DistError> {
    const first = await settleWithin(GRACE_MS, announce(this.#root, this.#leader, failure));
    return rendezvousError(first ?? failure);
  }

  /** Runs `wait`, but rejects if the attempt fails. At the deadline, fails it with `whoIsLate()`. */
  async until<T>(
    wait: (options: WaitOptions) => Promise<T>,
    whoIsLate: () => Promise<Failure>,
  ): Promise<T> {
    try {
      return await firstOf(this.deadline, () => this.failure, wait);
    } catch (error) {
      if (!isTimeout(error)) throw error;
      const failure = await settleWithin(GRACE_MS, whoIsLate());
      throw failure ? await this.fail(failure) : error;
    }
  }

  /** Blames `ranks`, or rank 0 where they have all done their part. */
  #late(ranks: readonly number[], didNot: string, advice: string): Failure {
    const blamed = ranks.length > 0 ? ranks : [0];
    const message = `${listRanks(blamed)} did not ${didNot} within ${this.deadline.totalMs} ms.`;
    return { message: `${message} ${advice}`, ranks: blamed };
  }

  neverJoined(
    ranks: readonly number[],
    advice = "Check that every rank started, with the same address and the same RANKWISE_TOKEN",
  ): Failure {
    return this.#late(ranks, `join the group of ${this.#leader.size}`, `${advice}.`);
  }

  /** Blames the ranks that have not set their key in `keys`, which is by rank. */
  async stalled(keys: readonly string[], didNot: string): Promise<Failure> {
    const isSet = await Promise.all(keys.map((key) => this.store.check([key])));
    const ranks = isSet.flatMap((done, rank) => (done ? [] : rank));
    return this.#late(ranks, didNot, "It joined, and then died or stalled: see its output.");
  }

  /** Rank 0 collects the values and publishes them as one, so the others make two requests each. */
  async exchange(rank: number, name: string, value: string): Promise<string[]> {
    const keys = Array.from({ length: this.#leader.size }, (_, from) => `exchange/${from}/${name}`);
    const allKey = `exchange/all/${name}`;
    const whoIsLate = () => this.stalled(keys, `send its "${name}"`);
    await this.store.set(keys[rank]!, JSON.stringify(value));
    if (rank !== 0) return this.until((wait) => getJson(this.store, allKey, wait), whoIsLate);

    const values = await this.until((wait) => this.store.multiGet(keys, wait), whoIsLate);
    const all = `[${values.join(",")}]`;
    await this.store.set(allKey, all);
    return JSON.parse(all) as string[];
  }
}
