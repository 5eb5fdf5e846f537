// The variables that tell a worker its place in the job, which are torchrun's and a few of ours.
import type { Generation } from "../cluster/protocol.js";
import { byLocalRank, SCRATCH_VARIABLE, type JobConfig } from "../job/config.js";

export interface Placement extends Generation {
  readonly masterAddr: string;
  readonly scratchDir: string;
  /** The job's token, which the workers get even if their store is open. */
  readonly token: string | undefined;
  /** Whether the worker is to join a group that is already running. */
  readonly isNewcomer: boolean;
}

/** Each worker's role, by rank. */
const rolesOf = (nodes: Generation["nodes"]): string[] =>
  nodes.flatMap(({ programs }) => byLocalRank(programs)).map(({ role }) => role);

export const firstRank = ({ nodes, groupRank }: Generation): number =>
  rolesOf(nodes.slice(0, groupRank)).length;

const gpuOf = (localRank: number): string =>
  process.env["CUDA_VISIBLE_DEVICES"]?.split(",")[localRank]?.trim() ?? `${localRank}`;

export function workerVariables(
  config: JobConfig,
  placement: Placement,
  localRank: number,
): NodeJS.ProcessEnv {
  const { nodes, groupRank, store } = placement;
  const rank = firstRank(placement) + localRank;
  const localSize = byLocalRank(config.programs).length;
  const roles = rolesOf(nodes);
  const countInRole = (some: string[]) => some.filter((role) => role === roles[rank]).length;
  return {
    OMP_NUM_THREADS: localSize > 1 ? "1" : undefined,
    // Python holds back what it writes to a pipe.
    PYTHONUNBUFFERED: "1",
    ...process.env,
    RANK: `${rank}`,
    WORLD_SIZE: `${roles.length}`,
    ...(config.hasVirtualLocalRanks
      ? { LOCAL_RANK: "0", CUDA_VISIBLE_DEVICES: gpuOf(localRank) }
      : { LOCAL_RANK: `${localRank}` }),
    LOCAL_WORLD_SIZE: `${localSize}`,
    GROUP_RANK: `${groupRank}`,
    GROUP_WORLD_SIZE: `${nodes.length}`,
    ROLE_NAME: roles[rank],
    ROLE_RANK: `${countInRole(roles.slice(0, rank))}`,
    ROLE_WORLD_SIZE: `${countInRole(roles)}`,
    MASTER_ADDR: placement.masterAddr,
    MASTER_PORT: `${store.port}`,
    TORCHELASTIC_RESTART_COUNT: `${placement.restarts}`,
    TORCHELASTIC_MAX_RESTARTS: `${config.maxRestarts}`,
    TORCHELASTIC_RUN_ID: config.runId,
    TORCHELASTIC_USE_AGENT_STORE: "True",
    [SCRATCH_VARIABLE]: placement.scratchDir,
    RANKWISE_TOKEN: placement.token ?? process.env["RANKWISE_TOKEN"],
    RANKWISE_STORE_AUTH: store.needsToken ? "1" : undefined,
    RANKWISE_LOCAL_ADDR: config.localAddr,
    RANKWISE_ELASTIC: config.onFailure === "replace" ? "1" : process.env["RANKWISE_ELASTIC"],
    RANKWISE_JOIN: placement.isNewcomer ? "1" : undefined,
  };
}
