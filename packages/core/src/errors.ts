// The one error class that Rankwise's groups and backends throw.
import { randomBytes } from "node:crypto";

export type DistErrorCode =
  | "ERR_DIST_INVALID_ARGUMENT"
  | "ERR_DIST_UNSUPPORTED"
  | "ERR_DIST_UNREADABLE"
  | "ERR_DIST_RENDEZVOUS"
  | "ERR_DIST_MISMATCH"
  | "ERR_DIST_PEER_LOST"
  | "ERR_DIST_TIMEOUT"
  | "ERR_DIST_ABORTED"
  | "ERR_DIST_NO_QUORUM"
  | "ERR_DIST_BACKEND";

export interface DistErrorOptions {
  ranks?: readonly number[] | undefined;
  /** Defaults to `ranks`. */
  worldRanks?: readonly number[] | undefined;
  failureId?: bigint | undefined;
  cause?: unknown;
}

/** What groups and backends throw. `code` says what went wrong, and `ranks` who is at fault. */
export class DistError extends Error {
  override readonly name = "DistError";
  readonly code: DistErrorCode;
  /** The ranks at fault, relative to the group that was called. */
  readonly ranks: readonly number[];
  /** The same ranks in the world's numbering. */
  readonly worldRanks: readonly number[];
  /** On a group's failure: 64 bits that are the same wherever one fault has failed a group. */
  declare readonly failureId?: bigint;

  constructor(code: DistErrorCode, message: string, options: DistErrorOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.ranks = options.ranks ?? [];
    this.worldRanks = options.worldRanks ?? this.ranks;
    // Not enumerable, because `JSON.stringify` throws on a bigint.
    Object.defineProperty(this, "failureId", { value: options.failureId });
  }
}

export function invalidArgument(message: string, cause?: unknown): DistError {
  return new DistError("ERR_DIST_INVALID_ARGUMENT", message, { cause });
}

/** The message names the sub-group: with a backend that drops `failureId`, aborts differ only by text. */
export function aborted(group: bigint, rank: number, story: string, cause?: unknown): DistError {
  const where = group === 0n ? "" : ` (group ${group.toString(16)})`;
  const failureId = randomBytes(8).readBigUInt64LE();
  return new DistError("ERR_DIST_ABORTED", story + where, { worldRanks: [rank], failureId, cause });
}

/** Whether a call was turned away before anything was sent, which leaves its group usable. */
export function isRefusal(error: unknown): error is DistError {
  return (
    error instanceof DistError &&
    (error.code === "ERR_DIST_INVALID_ARGUMENT" || error.code === "ERR_DIST_UNSUPPORTED")
  );
}
