// Hands a worker's uncaught error to the launcher, which prints an error that many ranks share once.
import fs = require("node:fs");
import util = require("node:util");
import frames = require("./frames.cjs");
import type { ErrorFile, GroupFault } from "./formats.js" with { "resolution-mode": "import" };

interface DistError extends Error {
  readonly code: string;
  readonly worldRanks: readonly number[];
}

const isDistError = (error: unknown): error is DistError =>
  error instanceof Error && error.name === "DistError";

/** The error and its causes, outermost first. */
function chainOf(error: unknown): unknown[] {
  const chain = new Set([error]);
  for (const link of chain) if (link instanceof Error && link.cause) chain.add(link.cause);
  return [...chain];
}

function faultBehind(error: unknown): GroupFault | undefined {
  const [own, groups = own] = chainOf(error).filter(isDistError);
  return own && { ranks: own.worldRanks, message: groups!.message };
}

/** A DistError's fields, and those of its causes that are DistErrors, only repeat its message. */
function describe(error: unknown): string {
  if (!isDistError(error) || !error.stack) return util.inspect(error);
  const text = error.stack.replace(error.name, `${error.name} [${error.code}]`);
  const origin = chainOf(error).find((link) => !isDistError(link));
  return origin instanceof Error ? `${text}\nCaused by ${util.inspect(origin)}` : text;
}

/** Only Node itself can say where a module's syntax is wrong, or what threw something else than an Error. */
const locatesItself = (error: unknown): boolean =>
  error instanceof SyntaxError
    ? frames.programFrames(error.stack ?? "") !== ""
    : error instanceof Error;

function record(error: unknown, path: string): void {
  if (process.listenerCount("uncaughtException") > 0) return;
  if (process.hasUncaughtExceptionCaptureCallback()) return;
  const isWithheld = locatesItself(error);
  const message = frames.withoutNodesFrames(describe(error));
  const file: ErrorFile = {
    message: { message },
    rankwise: { isWithheld, frames: frames.programFrames(message), fault: faultBehind(error) },
  };
  fs.writeFileSync(path, JSON.stringify(file));
  // This runs after the program's own monitors, and in place of Node's report.
  if (isWithheld) process.once("uncaughtException", () => process.exit(1));
}

export = { record };
