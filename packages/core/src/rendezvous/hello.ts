// How a process introduces itself, and the reasons why two processes cannot be in one group.
import { createHmac, randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { type Position, networkIdentity } from "./addresses.js";
import type { Failure } from "./failure.js";
import type { Member } from "./types.js";
import { variable } from "./variables.js";

/** Raise it when ranks of two releases can no longer meet. The hello's key and `version` must never change. */
const VERSION = 1;

export interface Identity extends Member, Position {
  version: number;
  /** New for each call, so that nothing written before the call can answer it. */
  nonce: string;
  backends: readonly string[];
  /** Shows which token the process holds, without giving it away. */
  proof: string;
  /** `RANKWISE_HOST_ID`, if it is set. */
  hostId?: string | undefined;
}

/** What a process asks of the rendezvous. */
export interface Claim {
  rank: number;
  size: number;
  backends: readonly string[];
  elastic: boolean;
}

export interface Hello extends Identity, Claim {}

/** Something that all ranks must have alike. */
type Term<T> = readonly [what: string, show: (process: T) => number | string, advice: string];

const sign = (purpose: string, text: string) =>
  createHmac("sha256", variable("RANKWISE_TOKEN") ?? "")
    .update(`rankwise ${purpose} ${text}`)
    .digest();

const proofFor = (nonce: string) => sign("hello", nonce).toString("hex");

/** Each rank's own nonce goes in, so replayed keys cannot yield an earlier job's secret. */
export const deriveSecret = (roster: readonly Pick<Identity, "nonce">[]): Uint8Array =>
  sign("secret", roster.map(({ nonce }) => nonce).join(" "));

export function identify<T extends Pick<Identity, "backends" | "route">>(self: T): T & Identity {
  const nonce = randomBytes(16).toString("hex");
  return {
    ...self,
    version: VERSION,
    nonce,
    proof: proofFor(nonce),
    host: hostname(),
    pid: process.pid,
    network: networkIdentity(),
    hostId: variable("RANKWISE_HOST_ID"),
  };
}

/** Equal for the processes that share a host. */
export const hostIdOf = ({ hostId, network }: Identity): string => hostId ?? network;

export const processOf = ({ host, pid }: Member) => `host ${host}, pid ${pid}`;
export const nameOf = (hello: Hello) => `rank ${hello.rank} (${processOf(hello)})`;

export const claimedTwice = (first: Hello, second: Hello): Failure => ({
  message:
    `two processes claim rank ${first.rank}: (${processOf(first)}) and (${processOf(second)}). ` +
    `Give each process a rank of its own, and each job an address of its own.`,
  ranks: [first.rank],
});

/** Why `other` cannot be in a group with `own`, this process, if it cannot. */
export function findIncompatibility<T extends Identity>(
  own: T,
  other: T,
  name: (process: T) => string,
  moreTerms: readonly Term<T>[] = [],
): string | undefined {
  const terms: Term<T>[] = [
    ["rendezvous versions", (h) => h.version, "Install the same @rankwise/core everywhere."],
    ...moreTerms,
    ["backends", (h) => `[${h.backends.join(", ")}]`, "Give every rank the same list."],
  ];
  for (const [what, show, advice] of terms) {
    if (show(own) === show(other)) continue;
    return `${what} differ: ${name(own)} has ${show(own)}, but ${name(other)} has ${show(other)}. ${advice}`;
  }
  if (other.proof === proofFor(other.nonce)) return undefined;
  return (
    `tokens differ between ${name(own)} and ${name(other)}. ` +
    `Set RANKWISE_TOKEN to the same value on every rank, or on none.`
  );
}

/** Why `other` cannot join the group that `leader`, this process, is forming, if it cannot. */
export function findDisagreement(leader: Hello, other: Hello): Failure | undefined {
  const message = findIncompatibility(leader, other, nameOf, [
    ["world sizes", (h) => h.size, "Give every rank the same size."],
    ["elastic options", (h) => String(h.elastic === true), "Give every rank the same one."],
  ]);
  return message === undefined ? undefined : { message, ranks: [other.rank] };
}
