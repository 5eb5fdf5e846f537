// Finds which launcher or scheduler started this process, and so which variables give its rank.
import { variable } from "./variables.js";

/** The names under which one launcher passes each number. */
export interface Scheduler {
  rank: string;
  /** Some launchers pass none, and leave the user to set `WORLD_SIZE`. */
  size?: string;
  /** The size where no variable gives one. */
  defaultSize?: number;
  localRank?: string;
  localSize?: string;
  /** Whether Slurm and Flux may set `rank` too, as `srun --mpi=pmix` does. */
  isImitated?: boolean;
}

export const TORCHRUN: Scheduler = {
  rank: "RANK",
  size: "WORLD_SIZE",
  localRank: "LOCAL_RANK",
  localSize: "LOCAL_WORLD_SIZE",
};

const withPrefix = (prefix: string): Scheduler => ({
  rank: `${prefix}_RANK`,
  size: `${prefix}_SIZE`,
  localRank: `${prefix}_LOCAL_RANK`,
  localSize: `${prefix}_LOCAL_SIZE`,
});

const MPI_LOCAL = { localRank: "MPI_LOCALRANKID", localSize: "MPI_LOCALNRANKS" };
const FLUX: Scheduler = {
  rank: "FLUX_TASK_RANK",
  size: "FLUX_JOB_SIZE",
  localRank: "FLUX_TASK_LOCAL_ID",
};
const SLURM: Scheduler = { rank: "SLURM_PROCID", size: "SLURM_NTASKS", localRank: "SLURM_LOCALID" };

// Innermost first: torchrun may run under mpirun, and that inside a Slurm job or a pod.
const SCHEDULERS: readonly Scheduler[] = [
  TORCHRUN,
  withPrefix("HOROVOD"),
  withPrefix("OMPI_COMM_WORLD"),
  withPrefix("MV2_COMM_WORLD"),
  { ...MPI_LOCAL, rank: "PMI_RANK", size: "PMI_SIZE" },
  { ...MPI_LOCAL, rank: "PMI_ID" },
  { ...MPI_LOCAL, rank: "MPI_RANKID", size: "MPI_NRANKS" },
  { rank: "MPIRUN_RANK", size: "MPIRUN_NPROCS" },
  withPrefix("JSM_NAMESPACE"),
  { rank: "MP_CHILD", size: "MP_PROCS" },
  {
    rank: "PALS_RANKID",
    localRank: "PALS_LOCAL_RANKID",
    localSize: "PALS_LOCAL_SIZE",
    isImitated: true,
  },
  { rank: "ALPS_APP_PE", isImitated: true },
  { rank: "PMIX_RANK", isImitated: true },
  FLUX,
  SLURM,
  { rank: "JOB_COMPLETION_INDEX" },
];

/** Whether a rank only repeats Slurm's or Flux's. prterun within their jobs gives ranks of its own. */
const isImitation = ({ rank, isImitated }: Scheduler) =>
  isImitated &&
  !variable("PRTE_LAUNCHED") &&
  [SLURM, FLUX].some((outer) => variable(outer.rank) === variable(rank));

/** The launcher that gave this process a rank, if any did. */
export function findScheduler(): Scheduler | undefined {
  const found = SCHEDULERS.find((row) => variable(row.rank) && !isImitation(row));
  if (found !== SLURM) return found;
  // SLURM_NTASKS may be the whole job's, as under `srun --preserve-env` and in salloc's shell.
  if (variable("SLURM_STEP_NUM_TASKS")) return { ...SLURM, size: "SLURM_STEP_NUM_TASKS" };
  // A batch script has rank 0 too, but no step, and a size only if the job asked for one.
  const isScript = variable(SLURM.rank) === "0" && !variable("SLURM_STEP_ID");
  return isScript ? { ...SLURM, defaultSize: 1 } : SLURM;
}

/** Advice for a process that may be the only one running of a Slurm job's several tasks. */
export function slurmHint(scheduler: Scheduler | undefined): string | undefined {
  const tasks = Number(variable("SLURM_NTASKS"));
  const isSlurms = scheduler === undefined || scheduler.rank === SLURM.rank;
  const isInShell = !variable("SLURM_STEP_ID") || variable("SLURM_PTY_PORT");
  if (!(isSlurms && isInShell && tasks > 1)) return undefined;
  return (
    `Slurm runs a batch script or a shell only once: start the job's ${tasks} tasks with ` +
    `"srun node …", or pass rank 0 and worldSize 1 to run alone`
  );
}

/** Why a user whose variables make this process a group of one may have expected more ranks. */
export function doubtAboutBeingAlone(scheduler: Scheduler | undefined): string | undefined {
  // Whoever gave torchrun or Rankwise's launcher one worker meant it.
  if (variable("TORCHELASTIC_RUN_ID")) return undefined;
  if (!scheduler && Number(variable("LOCAL_RANK")) > 0) return "LOCAL_RANK is set, but not RANK";
  if (scheduler !== TORCHRUN) return variable("WORLD_SIZE") ? undefined : slurmHint(scheduler);
  const { rank } = SCHEDULERS.find((row) => Number(variable(row.rank)) > 0) ?? {};
  return rank && `${rank} is ${variable(rank)}, but RANK and WORLD_SIZE come first: unset them`;
}
