// Makes one job out of the flags of `rankwise run`, and refuses the flags that contradict each other.
import { LaunchError } from "../errors.js";
import { byLocalRank, isElastic, ONE_HOST, oneHostJob } from "../job/config.js";
import type { JobConfig, RendezvousConfig } from "../job/config.js";
import type { RunFlags } from "./flags.js";
import { parsePrograms, type ScriptProgram } from "./programs.js";

const DEFAULT_PORTS = { static: 29_500, c10d: 29_400 };

export function jobConfig(script: string, args: readonly string[], flags: RunFlags): JobConfig {
  const rendezvous = rendezvousConfig(flags);
  const programs = parsePrograms([script, ...args], flags);
  const defaults = oneHostJob(programs);
  const isOneNode = rendezvous.maxNodes === 1;

  const { inspectRank, inspectPort } = flags;
  if (inspectRank !== undefined) checkInspectRank(inspectRank, programs, rendezvous);
  return {
    ...defaults,
    runId: flags.rdzvId ?? (isOneNode ? defaults.runId : "none"),
    maxRestarts: flags.maxRestarts,
    onFailure: flags.onFailure,
    shutdownTimeoutMs: flags.shutdownTimeout,
    localAddr: flags.localAddr ?? defaults.localAddr,
    inspect: inspectRank === undefined ? undefined : { rank: inspectRank, port: inspectPort },
    output: {
      logDir: flags.logDir,
      redirects: flags.redirects || undefined,
      tee: flags.tee || undefined,
      localRanksShown: flags.localRanksFilter,
    },
    rendezvous,
  };
}

function checkInspectRank(
  rank: number,
  programs: ScriptProgram[],
  rendezvous: RendezvousConfig,
): void {
  const workers = byLocalRank(programs);
  // The coordinator's ranks start at 0. Another node learns its own when the workers start.
  const known = rendezvous.isHost ? workers[rank] : undefined;
  const candidates = known ? [known] : programs;
  if (!candidates.some(({ command }) => command.isNode)) {
    const scripts = candidates.map(({ script }) => script).join(" or ");
    throw new LaunchError(`--inspect-rank needs a Node script, and ${scripts} is not one`);
  }
  if (rendezvous.maxNodes === 1 && !known) {
    throw new LaunchError(`--inspect-rank ${rank} is not among the ${workers.length} ranks`);
  }
}

function rendezvousConfig(flags: RunFlags): RendezvousConfig {
  const base = { ...ONE_HOST, ...flags.rdzvConf, ...flags.nnodes };
  const { maxNodes } = base;
  if (flags.standalone) {
    if (maxNodes > 1)
      throw new LaunchError("--standalone is for one node, and --nnodes asks for more");
    return ONE_HOST;
  }
  const host = flags.rdzvEndpoint?.host ?? flags.masterAddr ?? ONE_HOST.host;
  const givenPort = flags.rdzvEndpoint?.port ?? flags.masterPort;
  const placesOnArrival = isElastic(base) || (flags.rdzvEndpoint && flags.nodeRank === undefined);
  const backend = flags.rdzvBackend ?? (placesOnArrival ? "c10d" : "static");
  const nodeRank = flags.nodeRank ?? 0;
  if (backend === "static" && nodeRank >= maxNodes) {
    throw new LaunchError(`--node-rank ${nodeRank} must be below --nnodes ${maxNodes}`);
  }
  if (maxNodes === 1) return { ...base, host, port: givenPort ?? 0, isHost: true };

  const port = givenPort ?? DEFAULT_PORTS[backend];
  if (port === 0) throw new LaunchError("several nodes need a port that all know, not port 0");
  if (backend === "c10d") return { ...base, host, port, isHost: flags.rdzvConf?.isHost };
  if (isElastic(base)) throw new LaunchError("--nnodes MIN:MAX needs --rdzv-backend c10d");
  return { ...base, host, port, nodeRank, isHost: nodeRank === 0 };
}
