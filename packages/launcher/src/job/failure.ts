// What went wrong in a job, and how to tell the cause from its consequences.
import type { GroupFault } from "../preload/formats.js";

export interface Account {
  /** One line: who failed, where and how. */
  readonly summary: string;
  /** The worker's error, the end of its stderr, or its stack. */
  readonly detail?: string | undefined;
}

/** A worker that the others' error names, and that had to be stopped. */
export interface StuckWorker extends Account {
  readonly rank: number;
}

export interface Failure extends Account {
  /** The status with which the launchers exit if this failure ends the job. */
  readonly exitCode: number;
  /** Left out when a whole node or the rendezvous failed. */
  readonly worker?: {
    readonly rank: number;
    /** When it threw or else when it ended, in milliseconds since the epoch. */
    readonly time: number;
    /** Ended by a signal. */
    readonly killed: boolean;
    /** Whether its error puts the fault on another rank, so that it is not the root cause. */
    readonly bystander: boolean;
    /** Whether its error says that it could not get into a group. */
    readonly turnedAway: boolean;
    /** Whether its error has yet to be printed. */
    readonly isWithheld?: boolean;
    /** The frames of its error's stack. */
    readonly frames?: string | undefined;
    readonly fault?: GroupFault | undefined;
  };
  /** The ranks whose withheld errors this accounts for. */
  readonly covers?: readonly number[];
}

export const nodeFailure = (summary: string): Failure => ({ summary, exitCode: 1 });

export const describeFailure = ({ summary, detail }: Account): string =>
  detail ? `${summary}\n${detail}` : summary;

/** A lost node explains any worker's error, and a worker's own error explains a bystander's. */
export function causesFirst(failures: readonly Failure[]): Failure[] {
  const tier = ({ worker }: Failure) => (!worker ? 0 : worker.bystander ? 2 : 1);
  const time = ({ worker }: Failure) => worker?.time ?? 0;
  return failures.toSorted((a, b) => tier(a) - tier(b) || time(a) - time(b));
}

export const rootCause = (failures: readonly Failure[]): Failure | undefined =>
  causesFirst(failures)[0];

/** The ranks that the root cause names, and that have not failed themselves. */
export function suspects(failures: readonly Failure[]): number[] {
  const failed = new Set(failures.map(({ worker }) => worker?.rank));
  return rootCause(failures)?.worker?.fault?.ranks.filter((rank) => !failed.has(rank)) ?? [];
}
