// Refusals of bad arguments, in the same form as a group's own.
import { inspect } from "node:util";
import { DistError, type ProcessGroup } from "@rankwise/core";

export const invalidArgument = (message: string): DistError =>
  new DistError("ERR_DIST_INVALID_ARGUMENT", message);

/** Names `ranks` of `group` as those that differ. */
export const ranksDiffer = (group: ProcessGroup, ranks: number[], message: string): DistError =>
  new DistError("ERR_DIST_MISMATCH", message, {
    ranks,
    worldRanks: ranks.map((rank) => group.ranks[rank]!),
  });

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

export function checkGroup(group: ProcessGroup): ProcessGroup {
  if (typeof group?.allReduceSync === "function") return group;
  throw invalidArgument(`the group must be a ProcessGroup, but is ${show(group)}`);
}

/**
 * Decorates a collective that may refuse its arguments before it calls its group. The group counts
 * refused calls, so that a rank that alone is refused cannot pair its next call with the others' last.
 */
export function countsRefusals<This extends { group: ProcessGroup }, Args extends unknown[], R>(
  method: (this: This, ...args: Args) => R,
  _context: ClassMethodDecoratorContext,
) {
  return function (this: This, ...args: Args): R {
    try {
      return method.apply(this, args);
    } catch (error) {
      // A timeout of 0 is invalid, so the group refuses this barrier, which takes a sequence number.
      if (error instanceof DistError && error.code === "ERR_DIST_INVALID_ARGUMENT") {
        try {
          this.group.barrierSync({ timeoutMs: 0 });
        } catch {}
      }
      throw error;
    }
  };
}
