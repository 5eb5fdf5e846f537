// Makes one job out of the flags of `rankwise run`, and refuses the flags that contradict each other.
import { LaunchError, messageOf } from "../errors.js";
import { byLocalRank, isElastic, ONE_HOST, oneHostJob } from "../job/config.js";
import type { JobConfig, RendezvousConfig } from "../job/config.js";
import { say } from "../output/console.js";
import type { RunFlags } from "./flags.js";
import { parsePrograms, type ScriptProgram } from "./programs.js";
import { seconds } from "./values.js";

const DEFAULT_PORTS = { static: 29_500, c10d: 29_400 };

export function jobConfig(script: string, args: readonly string[], flags: RunFlags): JobConfig {
  const rendezvous = rendezvousConfig(flags);
  const programs = parsePrograms([script, ...args], flags);
  const defaults = oneHostJob(programs);
  const isOneNode = rendezvous.maxNodes === 1;

  const { inspectRank, inspectPort } = flags;
  if (inspectRank !== undefined) checkInspectRank(inspectRank, programs, rendezvous);
  if (flags.virtualLocalRank) checkGpuForEach(programs);
  const signals = flags.signalsToHandle || undefined;
  // An empty value counts as none, as it does for torchrun.
  return {
    ...defaults,
    runId: flags.rdzvId || (isOneNode ? defaults.runId : "none"),
    maxRestarts: flags.maxRestarts,
    onFailure: flags.onFailure,
    shutdownTimeoutMs:
      flags.shutdownTimeout ?? torchShutdownTimeoutMs() ?? defaults.shutdownTimeoutMs,
    endingSignals: signals,
    ignoresHangup: flags.ignoreHangup || signals?.includes("SIGHUP") === false,
    hasVirtualLocalRanks: flags.virtualLocalRank,
    localAddr: flags.localAddr || defaults.localAddr,
    inspect: inspectRank === undefined ? undefined : { rank: inspectRank, port: inspectPort },
    output: {
      logDir: flags.logDir || undefined,
      redirects: flags.redirects || undefined,
      tee: flags.tee || undefined,
      localRanksShown: flags.localRanksFilter || undefined,
      tagTemplate:
        flags.logLinePrefixTemplate ||
        process.env["TORCHELASTIC_LOG_LINE_PREFIX_TEMPLATE"] ||
        undefined,
    },
    rendezvous,
  };
}

function torchShutdownTimeoutMs(): number | undefined {
  const text = process.env["TORCH_ELASTIC_SHUTDOWN_TIMEOUT"]?.trim();
  try {
    return text ? seconds(text) : undefined;
  } catch (error) {
    throw new LaunchError(`TORCH_ELASTIC_SHUTDOWN_TIMEOUT is ${text}. ${messageOf(error)}`);
  }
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

function checkGpuForEach(programs: ScriptProgram[]): void {
  const workers = byLocalRank(programs).length;
  const visible = process.env["CUDA_VISIBLE_DEVICES"];
  if (visible === undefined || visible.split(",").length >= workers) return;
  throw new LaunchError(
    `--virtual-local-rank needs a GPU for each of ${workers} workers, but CUDA_VISIBLE_DEVICES is "${visible}"`,
  );
}

function rendezvousConfig(flags: RunFlags): RendezvousConfig {
  const { settings, ignored = [] } = flags.rdzvConf ?? {};
  if (ignored.length > 0) say(`--rdzv-conf has no use for ${ignored.join(", ")}, and ignores it`);
  const base = { ...ONE_HOST, ...settings, ...flags.nnodes };
  const { minNodes, maxNodes } = base;
  if (flags.standalone) {
    if (minNodes > 1)
      throw new LaunchError("--standalone is for one node, and --nnodes asks for more");
    return ONE_HOST;
  }
  const endpoint = flags.rdzvEndpoint || undefined;
  const host = endpoint?.host ?? (flags.masterAddr || ONE_HOST.host);
  const givenPort = endpoint?.port ?? flags.masterPort;
  const placesOnArrival = isElastic(base) || (endpoint && flags.nodeRank === undefined);
  const backend = flags.rdzvBackend || (placesOnArrival ? "c10d" : "static");
  if (backend !== "static" && backend !== "c10d")
    throw new LaunchError(`--rdzv-backend ${backend} is not one of static, c10d`);
  const nodeRank = flags.nodeRank ?? 0;
  if (backend === "static" && nodeRank >= maxNodes) {
    throw new LaunchError(`--node-rank ${nodeRank} must be below --nnodes ${maxNodes}`);
  }
  if (maxNodes === 1) return { ...base, host, port: givenPort ?? 0, isHost: true };

  const port = givenPort ?? DEFAULT_PORTS[backend];
  if (port === 0) throw new LaunchError("several nodes need a port that all know, not port 0");
  if (backend === "c10d") return { ...base, host, port, isHost: settings?.isHost };
  if (isElastic(base)) throw new LaunchError("--nnodes MIN:MAX needs --rdzv-backend c10d");
  return { ...base, host, port, nodeRank, isHost: nodeRank === 0 };
}
