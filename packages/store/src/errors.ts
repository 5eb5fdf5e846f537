// The one error class of this package.

export type StoreErrorCode =
  | "ERR_STORE_ABORTED"
  | "ERR_STORE_AUTH"
  | "ERR_STORE_CLOSED"
  | "ERR_STORE_CONNECTION"
  | "ERR_STORE_FILE"
  | "ERR_STORE_INVALID_ARGUMENT"
  | "ERR_STORE_TIMEOUT"
  | "ERR_STORE_UNSUPPORTED";

/** What every store throws. `code` says what kind of failure it is. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  readonly code: StoreErrorCode;

  constructor(code: StoreErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const invalidArgument = (message: string): StoreError =>
  new StoreError("ERR_STORE_INVALID_ARGUMENT", message);

/** Says what failed and why. A `cause` that is already a StoreError has said so, and is kept. */
export function wrapError(code: StoreErrorCode, what: string, cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  return new StoreError(code, `${what}: ${explain(cause)}`, { cause });
}

export function explain(cause: unknown): string {
  // Connecting to a name with several addresses fails with one error for each, and no message.
  if (cause instanceof AggregateError) return cause.errors.map(explain).join(", ");
  return cause instanceof Error ? cause.message : String(cause);
}

/** Whether the process, or its host, has no file descriptor left. */
export const isOutOfDescriptors = (error: unknown): boolean =>
  error instanceof AggregateError
    ? error.errors.some(isOutOfDescriptors)
    : ["EMFILE", "ENFILE"].includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");

/** Names the first few keys, for a message. */
export function nameKeys(keys: readonly string[]): string {
  const named = keys.slice(0, 4).map((key) => JSON.stringify(key.slice(0, 200)));
  const others = keys.length - named.length;
  return named.join(", ") + (others > 0 ? ` and ${others} more` : "");
}
