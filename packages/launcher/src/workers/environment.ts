// The variables that tell a worker its place in the job, which are torchrun's and a few of ours.
import { countWorkers, type Generation } from "../cluster/protocol.js";
import { SCRATCH_VARIABLE, type JobConfig } from "../job/config.js";

export interface Placement extends Generation {
  readonly masterAddr: string;
  readonly scratchDir: string;
  /** The token that guards the store, if one does. */
  readonly token: string | undefined;
  /** Whether the worker is to join a group that is already running. */
  readonly isNewcomer: boolean;
}

export const firstRank = ({ nodes, groupRank }: Generation): number =>
  countWorkers(nodes.slice(0, groupRank));

export function workerVariables(
  config: JobConfig,
  placement: Placement,
  localRank: number,
): NodeJS.ProcessEnv {
  const { nodes, groupRank, token } = placement;
  const countInRole = (some: typeof nodes) =>
    countWorkers(some.filter(({ role }) => role === config.role));
  return {
    OMP_NUM_THREADS: config.nprocs > 1 ? "1" : undefined,
    // Python holds back what it writes to a pipe.
    PYTHONUNBUFFERED: "1",
    ...process.env,
    RANK: `${firstRank(placement) + localRank}`,
    WORLD_SIZE: `${countWorkers(nodes)}`,
    LOCAL_RANK: `${localRank}`,
    LOCAL_WORLD_SIZE: `${config.nprocs}`,
    GROUP_RANK: `${groupRank}`,
    GROUP_WORLD_SIZE: `${nodes.length}`,
    ROLE_NAME: config.role,
    ROLE_RANK: `${countInRole(nodes.slice(0, groupRank)) + localRank}`,
    ROLE_WORLD_SIZE: `${countInRole(nodes)}`,
    MASTER_ADDR: placement.masterAddr,
    MASTER_PORT: `${placement.storePort}`,
    TORCHELASTIC_RESTART_COUNT: `${placement.restarts}`,
    TORCHELASTIC_MAX_RESTARTS: `${config.maxRestarts}`,
    TORCHELASTIC_RUN_ID: config.runId,
    TORCHELASTIC_USE_AGENT_STORE: "True",
    [SCRATCH_VARIABLE]: placement.scratchDir,
    RANKWISE_TOKEN: token ?? process.env["RANKWISE_TOKEN"],
    RANKWISE_STORE_AUTH: token === undefined ? undefined : "1",
    RANKWISE_LOCAL_ADDR: config.localAddr,
    RANKWISE_ELASTIC: config.onFailure === "replace" ? "1" : process.env["RANKWISE_ELASTIC"],
    RANKWISE_JOIN: placement.isNewcomer ? "1" : undefined,
  };
}
