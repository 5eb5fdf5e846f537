// Refusals of bad arguments, in the same form as a group's own.
import { inspect } from "node:util";
import { DistError } from "@rankwise/core";

export const invalidArgument = (message: string): DistError =>
  new DistError("ERR_DIST_INVALID_ARGUMENT", message);

/** Puts a caller's value into a message. */
export const show = (value: unknown): string =>
  inspect(value, { depth: 1, maxArrayLength: 8, breakLength: Infinity });

export function checkInteger(name: string, value: unknown, least: number): void {
  if (!Number.isSafeInteger(value) || (value as number) < least) {
    throw invalidArgument(`${name} must be an integer of at least ${least}, but is ${show(value)}`);
  }
}

/** Takes what is left after destructuring options: ignoring a misspelt one would train wrongly. */
export function checkNoOtherOptions(owner: string, others: object): void {
  for (const name in others) throw invalidArgument(`${owner} has no option "${name}"`);
}
