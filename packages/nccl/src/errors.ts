// The errors that this backend makes.
import { DistError } from "@rankwise/core";

export const invalidArgument = (message: string): DistError =>
  new DistError("ERR_DIST_INVALID_ARGUMENT", message);

export const unsupported = (message: string): DistError =>
  new DistError("ERR_DIST_UNSUPPORTED", message);

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
