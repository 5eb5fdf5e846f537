// Puts a caller's value into an error message.
import { inspect } from "node:util";

export function show(value: unknown): string {
  return inspect(value, {
    depth: 1,
    maxArrayLength: 8,
    maxStringLength: 60,
    breakLength: Infinity,
  });
}

const messageOf = (value: unknown): string =>
  String(value instanceof Error ? value.message : value);

/** What was thrown or given as a reason, which may be anything, even something with no text. */
export function textOf(value: unknown, spell: (value: unknown) => string = messageOf): string {
  try {
    return spell(value);
  } catch {
    return "a value that cannot be turned into text";
  }
}
