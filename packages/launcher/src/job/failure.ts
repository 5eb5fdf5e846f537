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
  };
}

export const nodeFailure = (summary: string): Failure => ({ summary, exitCode: 1 });

export const describeFailure = ({ summary, detail }: Failure): string =>
  detail ? `${summary}\n${detail}` : summary;

/** A lost node explains any worker's error, and a worker's own error explains a bystander's. */
function causesFirst(failures: readonly Failure[]): Failure[] {
  const tier = ({ worker }: Failure) => (!worker ? 0 : worker.bystander ? 2 : 1);
  const time = ({ worker }: Failure) => worker?.time ?? 0;
  return failures.toSorted((a, b) => tier(a) - tier(b) || time(a) - time(b));
}

export const rootCause = (failures: readonly Failure[]): Failure | undefined =>
  causesFirst(failures)[0];

/**
 * What fails a job whose survivors were left running. The first failure is a loss, and so is any
 * later death by a signal; any other failure is a survivor's.
 */
export function survivorsFailure(
  failures: readonly Failure[],
  worldSize: number,
): Failure | undefined {
  const [first, ...later] = causesFirst(failures);
  const nobodySurvived = failures.filter(({ worker }) => worker).length === worldSize;
  return nobodySurvived ? first : later.find(({ worker }) => worker && !worker.killed);
}
