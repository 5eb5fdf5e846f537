// The keys through which ranks find their leader's current attempt among all the stale ones.
import { PrefixStore, type Store, type WaitOptions } from "@rankwise/store";
import type { Deadline } from "@rankwise/store/runtime";
import { isTimeout } from "./failure.js";
import type { Hello } from "./hello.js";

export const getJson = async <T>(store: Store, key: string, options?: WaitOptions) =>
  JSON.parse((await store.get(key, options)).toString()) as T;

/** The key's value as text, if it has one now. */
export const peek = (store: Store, key: string): Promise<string | undefined> =>
  store
    .get(key, { timeoutMs: 0 })
    .then(String, (error: unknown) => (isTimeout(error) ? undefined : Promise.reject(error)));

/** Runs `waits` until the first of them settles, and cancels the rest. */
export async function firstOf<T>(
  deadline: Deadline,
  ...waits: ((options: WaitOptions) => Promise<T>)[]
): Promise<T> {
  const over = new AbortController();
  const options = { timeoutMs: deadline.remainingMs, signal: over.signal };
  try {
    return await Promise.race(waits.map((wait) => wait(options)));
  } finally {
    over.abort();
  }
}

const ROUND_COUNT = "rankwise/lobbies";

/**
 * Rank 0 opens a new round for each attempt, so every hello in it is younger than the attempt.
 * The other ranks cannot tell whether the latest round is abandoned. They say hello there anyway,
 * and believe only a welcome that is addressed to their nonce.
 */
export class RendezvousRound {
  readonly #root: Store;
  readonly #number: number;
  readonly #store: Store;

  private constructor(root: Store, number: number) {
    this.#root = root;
    this.#number = number;
    this.#store = new PrefixStore(`rankwise/lobby/${number}`, root);
  }

  static async open(store: Store, leader: Hello): Promise<RendezvousRound> {
    const round = new RendezvousRound(store, await store.add(ROUND_COUNT, 1));
    await round.#store.set("leader", JSON.stringify(leader));
    return round;
  }

  static async latest(store: Store): Promise<RendezvousRound> {
    return new RendezvousRound(store, await store.add(ROUND_COUNT, 0));
  }

  /** Waits until another round opens after this one, and gives its leader. */
  nextLeader(options: WaitOptions): Promise<Hello> {
    return getJson(new RendezvousRound(this.#root, this.#number + 1).#store, "leader", options);
  }

  async sayHello(hello: Hello): Promise<void> {
    const ticket = await this.#store.add("tickets", 1);
    await this.#store.set(`hello/${ticket}`, JSON.stringify(hello));
  }

  countHellos(): Promise<number> {
    return this.#store.add("tickets", 0);
  }

  /** Waits for the hello with this ticket. Tickets count from 1. */
  hello(ticket: number, options?: WaitOptions): Promise<Hello> {
    return getJson(this.#store, `hello/${ticket}`, options);
  }

  /** The ranks that have said hello. It reads every hello, so it is for explaining a failure. */
  async ranksPresent(): Promise<number[]> {
    const keys = Array.from({ length: await this.countHellos() }, (_, i) => `hello/${i + 1}`);
    const hellos = await this.#store.multiGet(keys);
    return [0, ...hellos.map((hello) => (JSON.parse(hello.toString()) as Hello).rank)];
  }

  welcome(follower: Hello, leader: Hello): Promise<void> {
    return this.#store.set(`welcome/${follower.nonce}`, JSON.stringify(leader));
  }

  hasWelcomed(follower: Hello): Promise<boolean> {
    return this.#store.check([`welcome/${follower.nonce}`]);
  }

  /** Waits until the leader welcomes `follower`, and gives the leader. */
  awaitWelcome(follower: Hello, options?: WaitOptions): Promise<Hello> {
    return getJson(this.#store, `welcome/${follower.nonce}`, options);
  }
}
