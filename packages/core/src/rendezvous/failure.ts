// Why a rendezvous failed, in the form that travels between ranks and in the form that is thrown.
import { DistError } from "../errors.js";

export interface Failure {
  message: string;
  /** The ranks at fault. */
  ranks: readonly number[];
}

const MAX_RANKS_LISTED = 16;

export const rendezvousError = ({ message, ranks }: Failure, cause?: unknown) =>
  new DistError("ERR_DIST_RENDEZVOUS", `Rendezvous failed: ${message}`, { ranks, cause });

export const codeOf = (error: unknown) => (error as { code?: unknown } | undefined)?.code;
export const isTimeout = (error: unknown) => codeOf(error) === "ERR_STORE_TIMEOUT";
export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

export const ranksNotIn = (present: { has(rank: number): boolean }, size: number) =>
  Array.from({ length: size }, (_, rank) => rank).filter((rank) => !present.has(rank));

export function listRanks(ranks: readonly number[]): string {
  if (ranks.length === 0) return "a rank";
  const more = ranks.length - MAX_RANKS_LISTED;
  const listed = ranks.slice(0, MAX_RANKS_LISTED).join(", ");
  return `rank${ranks.length > 1 ? "s" : ""} ${listed}${more > 0 ? ` and ${more} more` : ""}`;
}
