// Keeps what the members of a failed group need to hear of each other, until `shrink()` listens.
import type { SurvivorListener } from "@rankwise/core/backend";

/** A message, or whether the rank that was lost is known to be dead. Ranks are the world's. */
type News = readonly [rank: number, what: Uint8Array | boolean];

interface Subscriber {
  readonly listener: SurvivorListener;
  readonly worldRanks: readonly number[];
  readonly lost: Set<number>;
}

function tell({ listener, worldRanks, lost }: Subscriber, [worldRank, what]: News): void {
  const rank = worldRanks.indexOf(worldRank);
  if (rank < 0 || lost.has(rank)) return;
  if (typeof what !== "boolean") return listener.onMessage(rank, what);
  lost.add(rank);
  listener.onLost(rank, what);
}

export class Survivors {
  readonly #gone: News[] = [];
  readonly #unheard = new Map<bigint, News[]>();
  readonly #subscribers = new Map<bigint, Subscriber>();

  onMessage(group: bigint, rank: number, message: Uint8Array): void {
    this.#report(group, [rank, message]);
  }

  onLeft(group: bigint, rank: number): void {
    this.#report(group, [rank, true]);
  }

  onGone(rank: number, dead: boolean): void {
    this.#gone.push([rank, dead]);
    for (const subscriber of this.#subscribers.values())
      queueMicrotask(() => tell(subscriber, [rank, dead]));
  }

  /** The listener is always called from a microtask of its own, never from within another call. */
  listen(group: bigint, worldRanks: readonly number[], listener: SurvivorListener): void {
    this.#subscribers.set(group, { listener, worldRanks, lost: new Set() });
    for (const news of [...(this.#unheard.get(group) ?? []), ...this.#gone])
      this.#report(group, news);
    this.#unheard.delete(group);
  }

  forget(group: bigint): void {
    this.#unheard.delete(group);
    this.#subscribers.delete(group);
  }

  #report(group: bigint, news: News): void {
    const subscriber = this.#subscribers.get(group);
    if (subscriber) queueMicrotask(() => tell(subscriber, news));
    else if (this.#unheard.has(group)) this.#unheard.get(group)!.push(news);
    else this.#unheard.set(group, [news]);
  }
}
