// How a rendezvous reports trouble: a warning while it is slow, and a failure for the other ranks.
import { Deadline } from "@rankwise/store/runtime";
import { DistError } from "../errors.js";

export interface Failure {
  message: string;
  /** The ranks at fault. */
  ranks: readonly number[];
}

const MAX_RANKS_LISTED = 16;
const WARN_AFTER_MS = 10_000;

/** How long a rank that has failed spends on each step of telling the others why. */
export const GRACE_MS = 2000;

/** Gives the result of `work`, or nothing if it fails or is slow: the store may be gone or frozen. */
export function settleWithin<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const deadline = new Deadline(ms, () => resolve(undefined));
    void work.then(resolve, () => resolve(undefined)).finally(() => deadline.cancel());
  });
}

export const warn = (text: string) => void process.stderr.write(`rankwise: ${text}\n`);

/** Says on stderr what the process is waiting for if `work` is slow, well before the deadline. */
export function warnIfSlow<T>(
  deadline: Deadline,
  work: Promise<T>,
  waitingFor: () => string,
  hint?: string,
) {
  const warning = new Deadline(Math.min(WARN_AFTER_MS, deadline.remainingMs / 2), () => {
    const seconds = Math.ceil(deadline.remainingMs / 1000);
    warn(`${waitingFor()}; giving up in ${seconds} s${hint ? `. ${hint}` : ""}`);
  });
  return work.finally(() => warning.cancel());
}

export const rendezvousError = ({ message, ranks }: Failure, cause?: unknown) =>
  new DistError("ERR_DIST_RENDEZVOUS", `Rendezvous failed: ${message}`, { ranks, cause });

export const codeOf = (error: unknown) => (error as { code?: unknown } | undefined)?.code;
export const isTimeout = (error: unknown) => codeOf(error) === "ERR_STORE_TIMEOUT";

export const ranksNotIn = (present: { has(rank: number): boolean }, size: number) =>
  Array.from({ length: size }, (_, rank) => rank).filter((rank) => !present.has(rank));

export function listRanks(ranks: readonly number[]): string {
  if (ranks.length === 0) return "a rank";
  const more = ranks.length - MAX_RANKS_LISTED;
  const listed = ranks.slice(0, MAX_RANKS_LISTED).join(", ");
  return `rank${ranks.length > 1 ? "s" : ""} ${listed}${more > 0 ? ` and ${more} more` : ""}`;
}
