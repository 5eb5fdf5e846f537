// The keys through which newcomers ask to join, and a group answers them.
//
// A group takes the whole list of requests at once, so a request may be lost, or listed twice. Both
// are harmless: a newcomer lists itself until it has a reply, and only the first reply to it counts.
// That also settles which of two groups gets a newcomer.
import { setTimeout as sleep } from "node:timers/promises";
import { PrefixStore, type Store, type WaitOptions } from "@rankwise/store";
import type { Identity } from "../rendezvous/hello.js";
import { getJson, peek } from "../rendezvous/round.js";
import type { ProcEntry } from "./exits.js";

export interface Participant extends Identity {
  /** Its number among the ranks on its host. A newcomer may have none yet. */
  localRank?: number | undefined;
  procEntry?: ProcEntry | undefined;
}

/** Releases that cannot meet must still be able to refuse each other, so these fields never change. */
export interface JoinRequest extends Participant {
  /** How many rounds had begun when it was made. Its reply is deleted along with the last of them. */
  round: number;
  /** How many invitations its process has had before. */
  retries: number;
}

export interface Invitation {
  round: number;
  /** How long the group waits for the newcomers to accept. */
  acceptMs: number;
}

export type Reply = { invitation: Invitation } | { refusal: string };

/** The keys of this many rounds are kept, for processes that are slow to read them. */
const ROUNDS_KEPT = 3;
const RELIST_MS = 200;

const replyKey = ({ round, nonce }: JoinRequest) => `${round}/reply/${nonce}`;
const linesOf = (text = "") => text.split("\n").filter(Boolean);

/** Gives no request for a line that is not one: anything may have written to the store. */
function parseRequest(line: string): JoinRequest[] {
  try {
    const request = JSON.parse(line) as JoinRequest;
    const counts = [request.round, request.retries];
    const isWhole = /^\w{1,64}$/.test(request.nonce) && Array.isArray(request.backends);
    return isWhole && counts.every(Number.isSafeInteger) ? [request] : [];
  } catch {
    return [];
  }
}

export class JoinQueue {
  readonly #store: Store;

  constructor(root: Store) {
    this.#store = new PrefixStore("rankwise/grow", root);
  }

  /** Adds to the count of rounds, and gives it. */
  countRounds(added: 0 | 1): Promise<number> {
    return this.#store.add("rounds", added);
  }

  keysOf(round: number): Store {
    return new PrefixStore(`${round}`, this.#store);
  }

  async deleteOldRounds(): Promise<void> {
    const oldestKept = (await this.countRounds(0)) - ROUNDS_KEPT + 1;
    const keys = (await this.#store.listKeys()).filter((key) => parseInt(key) < oldestKept);
    await Promise.all(keys.map((key) => this.#store.deleteKey(key)));
  }

  hasRequests(): Promise<boolean> {
    return this.#store.check(["requests"]);
  }

  /** In the order in which they were made. */
  async takeRequests(): Promise<JoinRequest[]> {
    const lines = linesOf(await peek(this.#store, "requests"));
    await this.#store.deleteKey("requests");
    return [...new Set(lines)].flatMap(parseRequest);
  }

  /** Keeps `request` in the list until the signal fires. */
  async keepListed(request: JoinRequest, { signal }: WaitOptions): Promise<never> {
    const line = JSON.stringify(request);
    for (;;) {
      const isListed = linesOf(await peek(this.#store, "requests")).includes(line);
      signal?.throwIfAborted();
      if (!isListed) await this.#store.append("requests", `\n${line}\n`);
      await sleep(RELIST_MS, undefined, { signal });
    }
  }

  /** Whether `reply` is the first, and so the one that counts. */
  async reply(request: JoinRequest, reply: Reply): Promise<boolean> {
    const text = JSON.stringify(reply);
    return String(await this.#store.compareSet(replyKey(request), "", text)) === text;
  }

  awaitReply(request: JoinRequest, options: WaitOptions): Promise<Reply> {
    return getJson(this.#store, replyKey(request), options);
  }

  /** A member of the group with this id and size has left the job. */
  noteLeaving(groupId: string, size: number): Promise<void> {
    return this.#store.append("left", `${size} ${groupId}\n`);
  }

  /** Whether all the members of a group have left. */
  async hasJobEnded(): Promise<boolean> {
    const counts = new Map<string, number>();
    const lines = linesOf(await peek(this.#store, "left"));
    for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
    return [...counts].some(([line, count]) => count >= parseInt(line));
  }

  async forgetEarlierJobs(): Promise<void> {
    await this.#store.deleteKey("left");
  }
}
