// How a process introduces itself, and the reasons why two processes cannot be in one group.
import { createHmac, randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { type Position, networkIdentity } from "./addresses.js";
import type { Failure } from "./failure.js";
import type { Member } from "./types.js";
import { variable } from "./variables.js";

/** Raise it when ranks of two releases can no longer meet. The hello's key and `version` must never change. */
const VERSION = 1;

export interface Hello extends Member, Position {
  version: number;
  /** New for each call, so that nothing written before the call can answer it. */
  nonce: string;
  rank: number;
  size: number;
  backends: readonly string[];
  /** Shows which token the process holds, without giving it away. */
  proof: string;
}

const sign = (purpose: string, text: string) =>
  createHmac("sha256", variable("RANKWISE_TOKEN") ?? "")
    .update(`rankwise ${purpose} ${text}`)
    .digest();

const proofFor = (nonce: string) => sign("hello", nonce).toString("hex");

/** Each rank's own nonce goes in, so replayed keys cannot yield an earlier job's secret. */
export const deriveSecret = (roster: readonly Hello[]) =>
  sign("secret", roster.map(({ nonce }) => nonce).join(" "));

export function makeHello(self: Pick<Hello, "rank" | "size" | "backends" | "route">): Hello {
  const nonce = randomBytes(16).toString("hex");
  return {
    ...self,
    version: VERSION,
    nonce,
    proof: proofFor(nonce),
    host: hostname(),
    pid: process.pid,
    network: networkIdentity(),
  };
}

const processOf = ({ host, pid }: Member) => `host ${host}, pid ${pid}`;
export const nameOf = (hello: Hello) => `rank ${hello.rank} (${processOf(hello)})`;

export const claimedTwice = (first: Hello, second: Hello): Failure => ({
  message:
    `two processes claim rank ${first.rank}: (${processOf(first)}) and (${processOf(second)}). ` +
    `Give each process a rank of its own, and each job an address of its own.`,
  ranks: [first.rank],
});

/** Why `other` cannot join the group that `leader`, this process, is forming, if it cannot. */
export function findDisagreement(leader: Hello, other: Hello): Failure | undefined {
  const differ = (what: string, show: (hello: Hello) => number | string, advice: string) =>
    show(leader) === show(other)
      ? undefined
      : `${what} differ: ${nameOf(leader)} has ${show(leader)}, but ${nameOf(other)} has ` +
        `${show(other)}. ${advice}`;
  const message =
    differ(
      "rendezvous versions",
      (h) => h.version,
      "Install the same @rankwise/core everywhere.",
    ) ??
    differ("world sizes", (h) => h.size, "Give every rank the same size.") ??
    differ("backends", (h) => `[${h.backends.join(", ")}]`, "Give every rank the same list.") ??
    (other.proof === proofFor(other.nonce)
      ? undefined
      : `tokens differ between ${nameOf(leader)} and ${nameOf(other)}. ` +
        `Set RANKWISE_TOKEN to the same value on every rank, or on none.`);
  return message === undefined ? undefined : { message, ranks: [other.rank] };
}
