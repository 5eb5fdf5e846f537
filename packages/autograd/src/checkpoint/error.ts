// What saving and loading checkpoints throw, on every rank alike.
import type { ProcessGroup } from "@rankwise/core";

export type CheckpointErrorCode =
  /** No save into the folder has been completed. */
  | "ERR_CHECKPOINT_MISSING"
  /** A file is truncated, altered, absent or not ours. */
  | "ERR_CHECKPOINT_DAMAGED"
  /** A later release wrote it. */
  | "ERR_CHECKPOINT_VERSION"
  /** The checkpoint does not fit the model, or the ranks' models do not fit each other. */
  | "ERR_CHECKPOINT_MISMATCH"
  /** The metadata holds a value that a save cannot keep. */
  | "ERR_CHECKPOINT_METADATA"
  /** Anything else, such as a full disk. */
  | "ERR_CHECKPOINT_FAILED";

/** What a save or a load throws, on every rank alike. */
export class CheckpointError extends Error {
  override readonly name = "CheckpointError";
  readonly code: CheckpointErrorCode;
  /** The file or folder at fault. */
  readonly path: string;

  constructor(code: CheckpointErrorCode, path: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.path = path;
  }
}

export const damaged = (path: string, problem: string): CheckpointError =>
  new CheckpointError("ERR_CHECKPOINT_DAMAGED", path, `${path} ${problem}`);

export const mismatch = (path: string, problem: string): CheckpointError =>
  new CheckpointError("ERR_CHECKPOINT_MISMATCH", path, `the checkpoint in ${path} ${problem}`);

export const isAbsent = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === "ENOENT";

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Runs `work` on every rank. If it fails on any, all throw, so that none is left waiting. */
export async function onEveryRank<T>(
  group: ProcessGroup,
  folder: string,
  work: () => Promise<T>,
): Promise<T> {
  const [outcome] = await Promise.allSettled([work()]);
  const cause: unknown = outcome.status === "rejected" ? outcome.reason : undefined;
  const { code, path } =
    cause instanceof CheckpointError
      ? cause
      : { code: "ERR_CHECKPOINT_FAILED" as const, path: folder };
  const own = messageOf(cause);
  const message =
    cause instanceof CheckpointError ? own : `${folder} on rank ${group.rank}: ${own}`;
  const report = outcome.status === "rejected" ? { code, path, message } : null;
  const failure = (await group.allGatherObject(report, { label: "checkpoint" })).find(Boolean);
  if (!failure) return (outcome as PromiseFulfilledResult<T>).value;
  throw new CheckpointError(failure.code, failure.path, failure.message, { cause });
}

/** `onEveryRank`, for work that only rank 0 does. The others get `null`. */
export const onFirstRank = <T>(group: ProcessGroup, folder: string, work: () => Promise<T>) =>
  onEveryRank(group, folder, async () => (group.rank === 0 ? work() : null));
