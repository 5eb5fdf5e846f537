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
