// Names a lack of file descriptors as the cause of a failed start. Few of its symptoms do: a server
// with none drops its clients, and a library that cannot be opened seems to be missing.
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { isOutOfDescriptors } from "@rankwise/store/runtime";
import { DistError, isRefusal } from "./errors.js";
import { textOf } from "./show.js";

/** A small job's rank 0 needs about 20. */
const FEW = 32;

function hasFewToSpare(): boolean {
  const opened: number[] = [];
  try {
    while (opened.length < FEW) opened.push(openSync(devNull, "r"));
    return false;
  } catch (error) {
    return isOutOfDescriptors(error);
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

/** Gives `error` itself, unless this process is short of descriptors. */
export function blameDescriptors(error: unknown): unknown {
  if (isRefusal(error) || !hasFewToSpare()) return error;
  const message =
    `this process has fewer than ${FEW} file descriptors to spare, which may be too few to join a ` +
    `group. Raise "ulimit -n", or close some files. (${textOf(error)})`;
  const { code, ranks } =
    error instanceof DistError ? error : ({ code: "ERR_DIST_RENDEZVOUS", ranks: [] } as const);
  return new DistError(code, message, { ranks, cause: error });
}
