// What runs a worker, a process or a thread, behind the things that the launcher does with either.
import type { Readable } from "node:stream";

export type ExitStatus =
  | { readonly code: number }
  | { readonly signal: NodeJS.Signals }
  | { readonly startError: Error };

export interface Runner {
  /** Such as "pid 7". Left out if it could not be started. */
  readonly name: string | undefined;
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly hasExited: boolean;
  /** Settles once it has exited and what it wrote has been read. */
  readonly exited: Promise<ExitStatus>;
  /** Settles once nothing of it is left. */
  readonly gone: Promise<void>;
  stop(signal: NodeJS.Signals): void;
}
