// What went wrong in a job, and how to tell the cause from its consequences.

export interface Failure {
  /** One line: who failed, where and how. */
  readonly summary: string;
  /** The worker's error, or the end of its stderr. */
  readonly detail?: string | undefined;
  /** The status with which the launchers exit if this failure ends the job. */
  readonly exitCode: number;
  /** Left out when a whole node or the rendezvous failed. */
  readonly worker?: {
    readonly rank: number;
    /** When it threw or else when it ended, in milliseconds since the epoch. */
    readonly time: number;
    /** Ended by a signal. */
    readonly killed: boolean;
    /** Whether its error only says that another rank went away, so that it is not the root cause. */
    readonly bystander: boolean;
    /** Whether its error says that it could not get into a group. */
    readonly turnedAway: boolean;
  };
}

export const nodeFailure = (summary: string): Failure => ({ summary, exitCode: 1 });

export const describeFailure = ({ summary, detail }: Failure): string =>
  detail ? `${summary}\n${detail}` : summary;

/** A lost node explains any worker's error, and a worker's own error explains a bystander's. */
export function rootCause(failures: readonly Failure[]): Failure | undefined {
  const tier = ({ worker }: Failure) => (!worker ? 0 : worker.bystander ? 2 : 1);
  const time = ({ worker }: Failure) => worker?.time ?? 0;
  return failures.toSorted((a, b) => tier(a) - tier(b) || time(a) - time(b))[0];
}
