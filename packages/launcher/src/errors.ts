// The error for whatever stops a job from starting, which the command prints without a stack.

export class LaunchError extends Error {
  override readonly name = "LaunchError";
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
