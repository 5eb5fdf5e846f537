// One rank's process: how it is started, and whether the way it ended is a failure.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "@rankwise/store/runtime";
import type { KillReason, WorkerEvent } from "../cluster/protocol.js";
import { byLocalRank, type Command, type JobConfig } from "../job/config.js";
import type { Failure } from "../job/failure.js";
import { say } from "../output/console.js";
import { WorkerOutput } from "../output/worker-output.js";
import { diagnose, readErrorFile } from "./diagnosis.js";
import { firstRank, workerVariables, type Placement } from "./environment.js";
import { WorkerMonitor } from "./monitor.js";
import { hasExited, pipedSpawn } from "./piped-spawn.js";
import { ProcessTree, type ExitStatus } from "./process-tree.js";
import type { Reaper } from "./reaper.js";

const crashReporter = () => packageFile("@rankwise/launcher", import.meta.url, "crash-reporter.js");

export interface WorkerOptions {
  readonly config: JobConfig;
  readonly placement: Placement;
  readonly localRank: number;
  /** A folder for this worker's logs and error file. */
  readonly dir: string;
  readonly reaper: Reaper;
  /** Hears nothing in a job that stops at its first failure. */
  readonly onEvent: (event: WorkerEvent) => void;
}

export class Worker {
  /** Settles when the worker exits, to nothing if it succeeded or was only stopped. */
  readonly failure: Promise<Failure | undefined>;
  /** Settles when nothing of the worker is left. */
  readonly gone: Promise<void>;
  readonly #process: ProcessTree;
  readonly #rank: number;
  readonly #errorFile: string;
  readonly #output: WorkerOutput;
  #monitor: WorkerMonitor | undefined;
  #killReason: KillReason | undefined;
  /** Set if the worker was still running, with no error recorded, when it was asked to stop. */
  #wasStoppedWhileHealthy = false;

  constructor({ config, placement, localRank, dir, reaper, onEvent }: WorkerOptions) {
    mkdirSync(dir, { recursive: true });
    this.#rank = firstRank(placement) + localRank;
    this.#errorFile = join(dir, "error.json");
    this.#output = new WorkerOutput(config.output, { rank: this.#rank, localRank, dir });
    if (config.onFailure !== "stop")
      this.#monitor = new WorkerMonitor(placement.scratchDir, onEvent);

    const env = {
      ...this.#output.terminalVariables(),
      ...workerVariables(config, placement, localRank),
      TORCHELASTIC_ERROR_FILE: this.#errorFile,
      RANKWISE_EVENT_FILE: this.#monitor?.eventFile,
    };
    const { command } = byLocalRank(config.programs)[localRank]!;
    // On several nodes, a rank's program may be known only now.
    if (config.inspect?.rank === this.#rank && !command.isNode)
      say(
        `--inspect-rank ${this.#rank} has no effect: that rank runs ${command.program}, not Node`,
      );
    const args = [...nodeOptions(command, config, this.#rank), ...command.args];
    const started = pipedSpawn({ ...command, args }, env, placement.scratchDir);
    this.#process = new ProcessTree(started, config.shutdownTimeoutMs, reaper);
    this.#output.attach(started);
    this.#monitor?.start(started.child.pid);
    this.failure = this.#process.exited.then((status) => {
      this.#monitor?.close();
      this.#monitor = undefined;
      return this.#failureOf(status);
    });
    this.gone = this.#process.gone;
  }

  /** Passes a signal to the worker alone, not to its children. */
  forward(signal: NodeJS.Signals): void {
    this.#process.head.kill(signal);
  }

  stop(signal: NodeJS.Signals): void {
    this.#wasStoppedWhileHealthy ||=
      !hasExited(this.#process.head) && !readErrorFile(this.#errorFile);
    this.#process.stop(signal);
  }

  /**
   * Kills the worker, unless `reason` has ceased to hold since it was reported. There is no SIGTERM
   * first, because its handler could save stale state over that of the survivors.
   */
  kill(reason: KillReason): void {
    const monitor = this.#monitor;
    if (!monitor || (reason === "waiting" && monitor.hasJoined())) return;
    if (reason === "frozen" && !monitor.isFrozen()) return;
    this.#killReason ??= reason;
    this.#process.stop("SIGKILL");
  }

  #failureOf(status: ExitStatus): Failure | undefined {
    if ("code" in status && status.code === 0) return undefined;
    const isFromStop = "signal" in status ? this.#process.wasSent(status.signal) : "code" in status;
    if (this.#wasStoppedWhileHealthy && isFromStop) return undefined;
    const error = readErrorFile(this.#errorFile) ?? {
      text: this.#output.stderrTail(),
      time: Date.now(),
    };
    const identity = { rank: this.#rank, pid: this.#process.head.pid };
    return diagnose(identity, status, error, this.#killReason);
  }
}

function nodeOptions(command: Command, { inspect }: JobConfig, rank: number): string[] {
  if (!command.isNode) return [];
  const debugging = inspect?.rank === rank ? [`--inspect-brk=127.0.0.1:${inspect.port}`] : [];
  return [`--import=${crashReporter().href}`, ...debugging];
}
