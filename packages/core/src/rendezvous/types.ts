// What the ranks of a job know about each other once they have met.
import type { Store } from "@rankwise/store";
import type { Identity } from "./hello.js";

export interface RendezvousOptions {
  /** `"env://"` (the default), `"tcp://host:port"`, `"file:///path"` or `"redis://host:port"`. */
  initMethod?: string | undefined;
  /** A store to meet through instead of `initMethod`. It stays the caller's to close. */
  store?: Store | undefined;
  rank?: number | undefined;
  worldSize?: number | undefined;
}

/** A rank's process. */
export interface Member {
  readonly host: string;
  readonly pid: number;
}

/** What a rank knows once the rendezvous is complete. */
export interface RendezvousInfo {
  readonly rank: number;
  readonly size: number;
  /** This rank's number among those on its host: `LOCAL_RANK`, where a launcher set it. */
  readonly localRank: number;
  /** By rank. */
  readonly members: readonly Member[];
  /** The IP address that the other ranks can reach this one at. */
  readonly localAddress: string;
  /**
   * 32 bytes that are the same on every rank and differ between jobs. With `RANKWISE_TOKEN` set,
   * only holders of the token can compute them, so connections can authenticate with them.
   */
  readonly secret: Uint8Array;
  /** Keys here belong to this attempt alone. Usable only until `initProcessGroup` resolves. */
  readonly store: Store;
  /**
   * Gives every rank's `value`, by rank. All ranks call it with the same `key`, once per key. It
   * rejects with `ERR_DIST_RENDEZVOUS` at the timeout, or as soon as another rank gives up.
   */
  readonly exchange: (key: string, value: string) => Promise<string[]>;
}

/** @deprecated Use `RendezvousInfo`. */
export type Meeting = RendezvousInfo;

export interface Rendezvous extends RendezvousInfo {
  /** By rank. */
  readonly roster: readonly Identity[];
  /** Lets go of the store. A rank that hosts it first waits until the others have let go too. */
  finish(): Promise<void>;
  /** Tells the other ranks why this one gives up, and lets go of the store. Never rejects. */
  abandon(reason: Error): Promise<void>;
}
