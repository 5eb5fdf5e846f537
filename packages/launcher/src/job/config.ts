// Everything that describes a job on one node, with the defaults of a job on one host.
import { randomUUID } from "node:crypto";

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  /** Whether the program is Node, which can take the crash reporter, a debugger and a token. */
  readonly isNode: boolean;
  /** Runs in a thread of the launcher, in place of the program. */
  readonly thread?: ThreadCommand;
}

export interface ThreadCommand {
  /** A module that starts by calling `setUpThread`. */
  readonly script: URL;
  /** The path of tsx, if the thread is to load TypeScript with it. */
  readonly tsx: string | undefined;
  /** Each thread gets a structured clone. */
  readonly data: unknown;
  readonly onReply: (rank: number, reply: unknown) => void;
}

/** Workers of one node that run the same command, on consecutive ranks. */
export interface Program {
  readonly command: Command;
  readonly nprocs: number;
  readonly role: string;
}

export type StreamName = "stdout" | "stderr";

/** Says which output streams of which local ranks a flag applies to. */
export type StreamSelector = (localRank: number, stream: StreamName) => boolean;

export interface OutputConfig {
  readonly logDir?: string | undefined;
  /** Streams that go to a file instead of the console. */
  readonly redirects?: StreamSelector | undefined;
  /** Streams that go to a file as well as the console. */
  readonly tee?: StreamSelector | undefined;
  readonly localRanksShown?: readonly number[] | undefined;
  /** What lines start with, in the syntax of Python's `string.Template`. */
  readonly tagTemplate?: string | undefined;
}

/** How the job's launchers find each other. */
export interface RendezvousConfig {
  readonly minNodes: number;
  readonly maxNodes: number;
  readonly host: string;
  /** 0 picks a free port, which only a job of one node can use. */
  readonly port: number;
  /** This node's fixed place. Without one, nodes are numbered as they arrive. */
  readonly nodeRank?: number | undefined;
  /** Whether this launcher coordinates. Left open, it does if it can listen on the endpoint. */
  readonly isHost?: boolean | undefined;
  readonly joinTimeoutMs: number;
  readonly rejoinTimeoutMs: number;
  readonly lastCallMs: number;
  readonly heartbeatMs: number;
  readonly maxMissedHeartbeats: number;
}

export interface JobConfig {
  /** In the order of their ranks. */
  readonly programs: readonly Program[];
  readonly runId: string;
  readonly maxRestarts: number;
  readonly onFailure: "stop" | "continue" | "replace";
  readonly shutdownTimeoutMs: number;
  /** Signals that end the job, besides the usual ones. */
  readonly endingSignals?: readonly NodeJS.Signals[] | undefined;
  readonly ignoresHangup?: boolean;
  /** Whether each worker sees only its own GPU, and has `LOCAL_RANK` 0. */
  readonly hasVirtualLocalRanks?: boolean | undefined;
  readonly localAddr?: string | undefined;
  readonly inspect?: { readonly rank: number; readonly port: number } | undefined;
  readonly output: OutputConfig;
  readonly rendezvous: RendezvousConfig;
}

export const ONE_HOST: RendezvousConfig = {
  minNodes: 1,
  maxNodes: 1,
  host: "127.0.0.1",
  port: 0,
  isHost: true,
  joinTimeoutMs: 600_000,
  rejoinTimeoutMs: 60_000,
  lastCallMs: 5_000,
  heartbeatMs: 1_000,
  maxMissedHeartbeats: 10,
};

/** Tells workers the private folder in which they can leave files for their launcher. */
export const SCRATCH_VARIABLE = "RANKWISE_SCRATCH_DIR";

export const DEFAULT_SHUTDOWN_TIMEOUT_MS = 30_000;

export const DEFAULT_ROLE = "default";

export function oneHostJob(programs: readonly Program[]): JobConfig {
  return {
    programs,
    runId: randomUUID(),
    maxRestarts: 0,
    onFailure: "stop",
    shutdownTimeoutMs: DEFAULT_SHUTDOWN_TIMEOUT_MS,
    localAddr: process.env["RANKWISE_LOCAL_ADDR"] || undefined,
    output: {},
    rendezvous: ONE_HOST,
  };
}

/** Each worker's program, by local rank. */
export const byLocalRank = <P extends Pick<Program, "nprocs">>(programs: readonly P[]): P[] =>
  programs.flatMap((program) => Array<P>(program.nprocs).fill(program));

export const isElastic = ({ minNodes, maxNodes }: RendezvousConfig): boolean => minNodes < maxNodes;

/** How long a launcher may be silent before it counts as lost. */
export const silenceLimitMs = ({ heartbeatMs, maxMissedHeartbeats }: RendezvousConfig): number =>
  heartbeatMs * maxMissedHeartbeats;

export const userToken = (): string | undefined => process.env["RANKWISE_TOKEN"] || undefined;
