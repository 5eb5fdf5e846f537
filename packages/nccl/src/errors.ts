// The errors that this backend makes, and the form in which a failure crosses threads and hosts.
import { DistError } from "@rankwise/core";
import type { DistErrorCode } from "@rankwise/core";

export interface Failure {
  readonly code: DistErrorCode;
  readonly message: string;
  readonly worldRanks: readonly number[];
}

export const toFailure = ({ code, message, worldRanks }: DistError): Failure => ({
  code,
  message,
  worldRanks,
});

export const toError = ({ code, message, worldRanks }: Failure): DistError =>
  new DistError(code, message, { ranks: worldRanks });

export const invalidArgument = (message: string): DistError =>
  new DistError("ERR_DIST_INVALID_ARGUMENT", message);

export const unsupported = (message: string): DistError =>
  new DistError("ERR_DIST_UNSUPPORTED", message);

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
