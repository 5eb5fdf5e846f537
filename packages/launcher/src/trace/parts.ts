// Reads the files that traced ranks leave behind, in the format that docs/tracing.md gives.
import { readFileSync } from "node:fs";
import { LaunchError } from "../errors.js";
import { groupBy } from "../group-by.js";

const FORMAT = "rankwise-trace";
const VERSION = 1;

interface Header {
  readonly format: string;
  readonly version: number;
  readonly job: string;
  readonly rank: number;
  readonly host: string;
  readonly pid: number;
  readonly part: number;
}

interface GroupLine {
  readonly group: string;
  readonly ranks: readonly number[];
}

interface CallLine {
  readonly group: string;
  readonly index: number;
  readonly method: string;
  readonly sequence: number;
  readonly label: string;
  readonly sync: boolean;
  readonly dtype?: string;
  readonly bytes: number;
  readonly peer?: number;
  /** A batch's peers. */
  readonly to?: readonly number[];
  readonly from?: readonly number[];
  readonly state: "pending" | "completed" | "failed";
  readonly code?: string;
  readonly startedAt: number;
  readonly durationMs?: number;
}

export interface Call extends CallLine {
  /** The caller's rank in the world. */
  readonly rank: number;
  /** The end of the job, for a call that was still pending when its rank last wrote. */
  readonly endedAt: number;
}

/** The ranks of one `initProcessGroup`. A restart makes another. */
export interface Job {
  /** The processes that left a trace file, by rank. */
  readonly processes: ReadonlyMap<number, Pick<Header, "host" | "pid">>;
  /** Each group's members, by its id. */
  readonly groups: ReadonlyMap<string, readonly number[]>;
  /** In the order in which they started. */
  readonly calls: readonly Call[];
  /** False if some rank has dropped its oldest calls. */
  readonly isComplete: boolean;
}

interface Part {
  readonly header: Header;
  readonly lines: readonly (GroupLine | CallLine)[];
}

function checkLines(lines: readonly (Partial<GroupLine & CallLine> | null)[], path: string): void {
  const groups = new Set<unknown>();
  for (const [index, line] of lines.entries()) {
    const isCall =
      typeof line?.method === "string" &&
      Number.isFinite(line.startedAt) &&
      [line.to, line.from].every((peers = []) => Array.isArray(peers));
    if (Array.isArray(line?.ranks)) groups.add(line.group);
    else if (!isCall || !groups.has(line.group)) {
      throw new LaunchError(`line ${index + 2} of ${path} is neither a group nor a call of one`);
    }
  }
}

function readPart(path: string): Part[] {
  // What follows the last newline was cut short by the rank's death.
  const texts = readFileSync(path, "utf8").split("\n").slice(0, -1);
  const [header, ...lines] = texts.map((text, index) => {
    try {
      return JSON.parse(text) as unknown;
    } catch {
      throw new LaunchError(`line ${index + 1} of ${path} is not JSON`);
    }
  }) as [Header?, ...Part["lines"]];
  if (header === undefined) return [];
  if (header?.format !== FORMAT) throw new LaunchError(`${path} is not a rank's trace`);
  if (header.version !== VERSION) {
    throw new LaunchError(
      `${path} has version ${header.version} of the trace format, but this launcher reads ` +
        `version ${VERSION}. Upgrade @rankwise/${header.version > VERSION ? "launcher" : "core"}`,
    );
  }
  checkLines(lines, path);
  return [{ header, lines }];
}

function assemble(parts: readonly Part[], stoppedAt: number): Job {
  const processes = new Map<number, Header>();
  const groups = new Map<string, readonly number[]>();
  const latest = new Map<string, CallLine & { rank: number }>();
  let jobEnd = stoppedAt;
  const inOrder = parts.toSorted(
    ({ header: a }, { header: b }) => a.rank - b.rank || a.part - b.part,
  );
  for (const { header, lines } of inOrder) {
    const { rank } = header;
    processes.set(rank, header);
    for (const line of lines) {
      if ("ranks" in line) {
        groups.set(line.group, line.ranks);
      } else {
        latest.set(`${rank}/${line.group}/${line.index}`, { ...line, rank });
        jobEnd = Math.max(jobEnd, line.startedAt + (line.durationMs ?? 0));
      }
    }
  }
  const calls = Array.from(latest.values(), (call) => ({
    ...call,
    endedAt: call.durationMs === undefined ? jobEnd : call.startedAt + call.durationMs,
  }));
  const isComplete = parts.filter(({ header }) => header.part === 0).length >= processes.size;
  return {
    processes,
    groups,
    calls: calls.toSorted((a, b) => a.startedAt - b.startedAt),
    isComplete,
  };
}

function firstStart(parts: readonly Part[]): number {
  const starts = parts.map(({ lines }) => lines.find((line) => "startedAt" in line)?.startedAt);
  return Math.min(...starts.map((start) => start ?? Infinity));
}

/** The jobs that made any call, oldest first. `stoppedAt` is when the last one ended, if known. */
export function readJobs(paths: readonly string[], stoppedAt = 0): Job[] {
  const jobs = [...groupBy(paths.flatMap(readPart), ({ header }) => header.job).values()]
    .filter((parts) => firstStart(parts) < Infinity)
    .toSorted((a, b) => firstStart(a) - firstStart(b));
  return jobs.map((parts) => assemble(parts, parts === jobs.at(-1) ? stoppedAt : 0));
}

/** Whether the call is a listener or a probe with nothing to show yet, as may be so in a healthy job. */
export const isIdle = ({ method, state }: Call): boolean =>
  state === "pending" && (method === "messages" || method === "probe");

export const nameOf = ({ method, sequence, label }: Call): string =>
  [method, sequence && `#${sequence}`, label && JSON.stringify(label)].filter(Boolean).join(" ");
