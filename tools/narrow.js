// Narrowing for the tools that are typed in JSDoc, which has no `!` operator.

/**
 * Returns the value, or throws if it is missing.
 * @template T
 * @param {T | null | undefined} value
 * @returns {T}
 */
export function defined(value) {
  if (value === undefined || value === null) throw new TypeError("A required value is missing");
  return value;
}

/**
 * `Object.keys`, for a table whose type lists all of its keys.
 * @template {string} Key
 * @param {Record<Key, unknown>} table
 * @returns {Key[]}
 */
export const keysOf = (table) => /** @type {Key[]} */ (Object.keys(table));

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
