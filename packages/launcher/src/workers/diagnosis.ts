// Turns the way that a worker ended, and what it left behind, into a failure that people can read.
import { readFileSync, statSync } from "node:fs";
import { constants, hostname } from "node:os";
import type { KillReason } from "../cluster/protocol.js";
import type { Failure, StuckWorker } from "../job/failure.js";
import type { ErrorFile, GroupFault, StackReply } from "../preload/formats.js";
import type { ExitStatus } from "./runner.js";

/** How Rankwise, and PyTorch's Gloo, say that the fault lies with another rank. */
const BYSTANDER_ERROR =
  /ERR_DIST_PEER_LOST|ERR_DIST_ABORTED|gloo.*Connection (closed|reset) by peer/;

/** How tsx and Node say that they took an ES module for CommonJS. */
const NOT_A_MODULE_ERROR =
  /not supported with the "cjs" output format|Cannot use import statement outside a module|await is only valid in async functions and the top level/;
const NOT_A_MODULE_ADVICE =
  'If that file is an ES module, name it .mts (.mjs for JavaScript), or set "type": "module" in package.json';

/** Node 20 says nothing as it exits with this. */
const UNSETTLED_AWAIT_CODE = 13;

/** A worker that exits this soon after its group has failed does so because of that. */
const REACTION_MS = 10_000;

const KILL_REASONS: Record<KillReason, string> = {
  expelled: "was expelled from its group",
  frozen: "stayed frozen after the others had ended",
  waiting: "was still waiting to join when the others had ended",
};

export interface RecordedError {
  readonly text: string;
  readonly time: number;
  /** Whether the worker has left it to the launcher to print `text`. */
  readonly isWithheld: boolean;
  readonly frames?: string | undefined;
  readonly fault: GroupFault | undefined;
}

export interface WorkerIdentity {
  readonly rank: number;
  readonly runnerName: string | undefined;
  readonly isNode: boolean;
}

/** Reads what our preload or PyTorch's `@record` wrote, if either did. */
export function readErrorFile(path: string, stderrTail = ""): RecordedError | undefined {
  try {
    const { message, rankwise } = JSON.parse(readFileSync(path, "utf8")) as ErrorFile;
    const text =
      typeof message === "string" ? message : (message.extraInfo?.py_callstack ?? message.message);
    return {
      // What the preload lets Node print says more than the error itself does.
      text: rankwise?.isWithheld === false ? stderrTail : text.trimEnd(),
      // The file's own time, because PyTorch's timestamp counts whole seconds.
      time: statSync(path).mtimeMs,
      isWithheld: rankwise?.isWithheld ?? false,
      frames: rankwise?.frames,
      fault: rankwise?.fault,
    };
  } catch {
    return undefined;
  }
}

/** The failure of a group over which a worker has just exited, having caught the error. */
export function readRecentFault(eventFile: string): GroupFault | undefined {
  try {
    if (Date.now() - statSync(eventFile).mtimeMs > REACTION_MS) return undefined;
    const last = readFileSync(eventFile, "utf8").trimEnd().split("\n").at(-1)!;
    const { event, ranks, message } = JSON.parse(last) as Record<string, unknown>;
    if (event !== "failed" || !Array.isArray(ranks)) return undefined;
    return { ranks: ranks.map(Number), message: String(message) };
  } catch {
    return undefined;
  }
}

export const exitCodeForSignal = (signal: NodeJS.Signals): number =>
  128 + constants.signals[signal];

function describeStatus(
  status: ExitStatus,
  isNode: boolean,
): [description: string, exitCode: number] {
  if (isNode && "code" in status && status.code === UNSETTLED_AWAIT_CODE)
    return [
      `exited with code ${status.code}, as Node does if a top-level await can never settle`,
      status.code,
    ];
  if ("code" in status) return [`exited with code ${status.code}`, status.code];
  if ("signal" in status)
    return [`was killed by ${status.signal}`, exitCodeForSignal(status.signal)];
  return [`could not be started: ${status.startError.message}`, 127];
}

const nameOf = ({ rank, runnerName }: WorkerIdentity): string =>
  `rank ${rank} on ${hostname()}${runnerName ? ` (${runnerName})` : ""}`;

export function diagnoseStuck(
  worker: WorkerIdentity,
  wasFrozen: boolean,
  reply: StackReply | undefined,
): StuckWorker {
  const how = wasFrozen ? "was stopped by a signal" : "was stuck";
  const summary = `${nameOf(worker)} ${how}${reply ? `, ${reply.state}` : ""}`;
  return { rank: worker.rank, summary, detail: reply?.stack };
}

export function diagnose(
  worker: WorkerIdentity,
  status: ExitStatus,
  error: RecordedError,
  killReason: KillReason | undefined,
): Failure {
  const [ending, exitCode] = describeStatus(status, worker.isNode);
  const killed = "signal" in status;
  const description =
    killed && killReason ? `${KILL_REASONS[killReason]}, so the launcher killed it` : ending;
  const { rank } = worker;
  const { text, time, isWithheld, frames, fault } = error;
  const blamesOthers = fault?.ranks.length
    ? !fault.ranks.includes(rank)
    : BYSTANDER_ERROR.test(text);
  const advice = NOT_A_MODULE_ERROR.test(text) ? `\n${NOT_A_MODULE_ADVICE}` : "";
  return {
    summary: `${nameOf(worker)} ${description}`,
    detail: text + advice,
    exitCode,
    worker: {
      rank,
      time,
      killed,
      bystander: !killed && blamesOthers,
      turnedAway: !killed && text.includes("ERR_DIST_RENDEZVOUS"),
      isWithheld,
      frames,
      fault: killed ? undefined : fault,
    },
  };
}
