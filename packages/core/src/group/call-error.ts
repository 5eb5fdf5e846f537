// Turns a refusal or a group's failure into the error that one call reports.
import { DistError } from "../errors.js";
import type { GroupState } from "./group-state.js";

/** Holds the stack of a call that went to the background. */
export interface CallSite {
  stack?: string;
}

export interface CallName {
  readonly method: string;
  readonly sequence?: number;
  readonly label?: string;
}

function describeRank({ ranks, rank, name, world }: GroupState): string {
  if (ranks.length === world.members.length && ranks.every((member, index) => member === index)) {
    return name;
  }
  const members = ranks.length > 8 ? `${ranks.slice(0, 8).join(", ")}, …` : ranks.join(", ");
  return `world ${name}, rank ${rank} of the group [${members}]`;
}

export function callError(
  group: GroupState,
  { method, sequence, label }: CallName,
  cause: DistError,
  site: CallSite,
): DistError {
  const call = [method, sequence && `#${sequence}`, label && JSON.stringify(label)].filter(Boolean);
  const { code, worldRanks } = cause;
  const message = `${call.join(" ")} on ${describeRank(group)}: ${cause.message}`;
  const ranks = worldRanks.map((rank) => group.ranks.indexOf(rank)).filter((rank) => rank >= 0);
  const error = new DistError(code, message, { ranks, worldRanks, cause });
  const frames = site.stack?.indexOf("\n") ?? -1;
  if (frames >= 0) error.stack = `${error.name}: ${message}${site.stack!.slice(frames)}`;
  return error;
}

/** The stack of whoever called `entry`. It costs microseconds, so only slow paths take it. */
export function captureSite(entry: (...args: never[]) => unknown): CallSite {
  const site = {};
  Error.captureStackTrace(site, entry);
  return site;
}
