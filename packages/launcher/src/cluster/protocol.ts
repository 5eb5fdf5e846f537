// What the launchers of a job say to its coordinator, and what it says to them.
import { byLocalRank } from "../job/config.js";
import type { Failure, StuckWorker } from "../job/failure.js";

export interface ProgramInfo {
  readonly nprocs: number;
  readonly role: string;
  readonly isNode: boolean;
}

export interface NodeInfo {
  /** Stays the same for the life of a launcher, however often it reconnects. */
  readonly id: string;
  readonly host: string;
  readonly nodeRank?: number | undefined;
  readonly programs: readonly ProgramInfo[];
  /** The flags, by name, that every node must give alike. */
  readonly agreed: Readonly<Record<string, string>>;
}

/** The store at which a generation's workers meet. */
export interface WorkerStore {
  readonly port: number;
  readonly needsToken: boolean;
}

/** One start of all the job's workers, as one node sees it. */
export interface Generation {
  readonly restarts: number;
  readonly nodes: readonly Pick<NodeInfo, "programs">[];
  /** This node's index in `nodes`. */
  readonly groupRank: number;
  readonly store: WorkerStore;
}

/** How often a launcher checks whether its workers are frozen. */
export const FREEZE_POLL_MS = 1_000;

/** A change in a running worker. Members are named by the ids that they gave when they joined. */
export type WorkerEvent =
  | { readonly type: "joined"; readonly member: string }
  | {
      readonly type: "shrunk";
      readonly lost: readonly string[];
      /** Those of `lost` that may still be running. */
      readonly expelled: readonly string[];
    }
  /** A signal such as SIGSTOP has stopped the process. */
  | { readonly type: "frozen" }
  | { readonly type: "resumed" };

export type WorkerReport = { readonly localRank: number } & (
  | WorkerEvent
  | { readonly type: "success" }
  | { readonly type: "failure"; readonly failure: Failure }
);

export type KillReason = "expelled" | "frozen" | "waiting";

export type Report =
  | WorkerReport
  | { readonly type: "stuck"; readonly worker: StuckWorker }
  /** Nothing is left of the workers of one `start` or `add`. */
  | { readonly type: "ended" }
  | { readonly type: "leave"; readonly reason: string };

export type Instruction =
  | { readonly type: "start"; readonly generation: Generation }
  /** Starts workers that are to join the running group. */
  | { readonly type: "add"; readonly generation: Generation; readonly localRanks: number[] }
  | { readonly type: "kill"; readonly localRank: number; readonly reason: KillReason }
  /** Stops all workers, after asking those whose ranks are among `suspects` where they are. */
  | { readonly type: "stop"; readonly suspects: readonly number[] }
  /** `covers` are the ranks whose withheld errors the text accounts for. */
  | { readonly type: "notice"; readonly text: string; readonly covers?: Failure["covers"] }
  | FinalInstruction;

export type FinalInstruction =
  /** The node is no longer in the job, which may be going on without it. */
  | { readonly type: "dropped"; readonly reason: string }
  | { readonly type: "finish"; readonly failure?: Failure | undefined };

/** The coordinator's handle on one node, local or remote. */
export interface NodeHandle {
  readonly node: NodeInfo;
  send(instruction: Instruction): void;
}

/** A node's connection to the coordinator. */
export interface CoordinatorLink {
  /** The address at which this node's workers reach the coordinator's host. */
  readonly masterAddr: string;
  report(report: Report): void;
  /** Delivers what has been reported, if it can. */
  close(): Promise<void>;
}

export const localRanksOf = ({ programs }: NodeInfo): number[] => [...byLocalRank(programs).keys()];

/** Only Node workers can present a token to a store: PyTorch's client cannot. */
export const canPresentToken = ({ programs }: NodeInfo): boolean =>
  programs.every(({ isNode }) => isNode);
