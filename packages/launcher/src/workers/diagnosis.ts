// Turns the way that a worker ended, and what it left behind, into a failure that people can read.
import { readFileSync, statSync } from "node:fs";
import { constants, hostname } from "node:os";
import type { KillReason } from "../cluster/protocol.js";
import type { Failure } from "../job/failure.js";
import type { ExitStatus } from "./process-tree.js";

/** How Rankwise, and PyTorch's Gloo, say that the fault lies with another rank. */
const BYSTANDER_ERROR =
  /ERR_DIST_PEER_LOST|ERR_DIST_ABORTED|gloo.*Connection (closed|reset) by peer/;

const KILL_REASONS: Record<KillReason, string> = {
  expelled: "was expelled from its group",
  frozen: "stayed frozen after the others had ended",
  waiting: "was still waiting to join when the others had ended",
};

export interface RecordedError {
  readonly text: string;
  readonly time: number;
}

interface ErrorFile {
  message: string | { message: string; extraInfo?: { py_callstack?: string } };
}

/** Reads what our crash reporter or PyTorch's `@record` wrote, if either did. */
export function readErrorFile(path: string): RecordedError | undefined {
  try {
    const { message } = JSON.parse(readFileSync(path, "utf8")) as ErrorFile;
    const text =
      typeof message === "string" ? message : (message.extraInfo?.py_callstack ?? message.message);
    // The file's own time, because PyTorch's timestamp counts whole seconds.
    return { text: text.trimEnd(), time: statSync(path).mtimeMs };
  } catch {
    return undefined;
  }
}

export const exitCodeForSignal = (signal: NodeJS.Signals): number =>
  128 + constants.signals[signal];

function describeStatus(status: ExitStatus): [description: string, exitCode: number] {
  if ("code" in status) return [`exited with code ${status.code}`, status.code];
  if ("signal" in status)
    return [`was killed by ${status.signal}`, exitCodeForSignal(status.signal)];
  return [`could not be started: ${status.startError.message}`, 127];
}

export function diagnose(
  { rank, pid }: { rank: number; pid: number | undefined },
  status: ExitStatus,
  error: RecordedError,
  killReason: KillReason | undefined,
): Failure {
  const [ending, exitCode] = describeStatus(status);
  const killed = "signal" in status;
  const description =
    killed && killReason ? `${KILL_REASONS[killReason]}, so the launcher killed it` : ending;
  return {
    summary: `rank ${rank} on ${hostname()}${pid ? ` (pid ${pid})` : ""} ${description}`,
    detail: error.text,
    exitCode,
    worker: {
      rank,
      time: error.time,
      killed,
      bystander: !killed && BYSTANDER_ERROR.test(error.text),
      turnedAway: !killed && error.text.includes("ERR_DIST_RENDEZVOUS"),
    },
  };
}
