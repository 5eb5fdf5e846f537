// Reads the environment variables that launchers and schedulers set.
import { inspect } from "node:util";
import { invalidArgument } from "../errors.js";

/** The names under which one launcher passes each number. */
interface Scheduler {
  rank: string;
  size: string;
  localRank?: string;
  localSize?: string;
}

const TORCHRUN: Scheduler = {
  rank: "RANK",
  size: "WORLD_SIZE",
  localRank: "LOCAL_RANK",
  localSize: "LOCAL_WORLD_SIZE",
};

// Innermost first: torchrun may run under mpirun, and that inside a Slurm job or a pod.
const SCHEDULERS: readonly Scheduler[] = [
  TORCHRUN,
  {
    rank: "OMPI_COMM_WORLD_RANK",
    size: "OMPI_COMM_WORLD_SIZE",
    localRank: "OMPI_COMM_WORLD_LOCAL_RANK",
    localSize: "OMPI_COMM_WORLD_LOCAL_SIZE",
  },
  {
    rank: "PMI_RANK",
    size: "PMI_SIZE",
    localRank: "MPI_LOCALRANKID",
    localSize: "MPI_LOCALNRANKS",
  },
  { rank: "SLURM_PROCID", size: "SLURM_NTASKS", localRank: "SLURM_LOCALID" },
  { rank: "JOB_COMPLETION_INDEX", size: "WORLD_SIZE" },
];

/** An empty variable counts as unset. */
export const variable = (name: string) => process.env[name] || undefined;

/** The launcher that gave this process a rank, or else the one whose names errors should use. */
export const readScheduler = () => SCHEDULERS.find(({ rank }) => variable(rank)) ?? TORCHRUN;

const SWITCH_VALUES = new Map([
  ...["1", "true", "yes", "on"].map((text) => [text, true] as const),
  ...["0", "false", "no", "off", ""].map((text) => [text, false] as const),
]);

/** An option that is true or false, or else the variable that stands for it. */
export function switchOption(name: string, value: unknown, variableName: string): boolean {
  if (typeof value === "boolean") return value;
  if (value !== undefined) {
    throw invalidArgument(`${name} must be true or false, not ${inspect(value)}.`);
  }
  return switchVariable(variableName) ?? false;
}

export function switchVariable(name: string): boolean | undefined {
  const text = variable(name);
  if (text === undefined) return undefined;
  const isOn = SWITCH_VALUES.get(text.trim().toLowerCase());
  if (isOn !== undefined) return isOn;
  throw invalidArgument(`${name} must be 1 or 0, not ${inspect(text)}.`);
}

export function integer(name: string, value: unknown, min: number, max = 2 ** 31 - 1): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) {
    return value;
  }
  throw invalidArgument(`${name} must be an integer from ${min} to ${max}, not ${inspect(value)}.`);
}

export function integerVariable(name: string | undefined, min: number, max?: number) {
  const text = name && variable(name);
  if (!name || !text) return undefined;
  return integer(name, /^-?\d+$/.test(text) ? Number(text) : text, min, max);
}
