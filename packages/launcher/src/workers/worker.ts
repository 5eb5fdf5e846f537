// One rank's process or thread: how it is started, and whether the way it ended is a failure.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";
import { packageFile } from "@rankwise/store/runtime";
import type { KillReason, WorkerEvent } from "../cluster/protocol.js";
import { byLocalRank, type Command, type JobConfig } from "../job/config.js";
import type { Failure, StuckWorker } from "../job/failure.js";
import { makeDir } from "../job/folders.js";
import { say } from "../output/console.js";
import { WorkerOutput } from "../output/worker-output.js";
import { diagnose, diagnoseStuck, readErrorFile, readRecentFault } from "./diagnosis.js";
import type { WorkerIdentity } from "./diagnosis.js";
import { firstRank, workerVariables, type Placement } from "./environment.js";
import { isStoppedBySignal, WorkerMonitor } from "./monitor.js";
import { pipedSpawn } from "./piped-spawn.js";
import { ProcessTree } from "./process-tree.js";
import type { Reaper } from "./reaper.js";
import type { ExitStatus, Runner } from "./runner.js";
import { askForStack, canGiveStack, stackOptions } from "./stack.js";
import { Thread } from "./thread.js";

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
  readonly rank: number;
  readonly #runner: Runner;
  /** The runner, unless it is a thread, which no signal can reach. */
  readonly #process: ProcessTree | undefined;
  readonly #identity: WorkerIdentity;
  readonly #errorFile: string;
  readonly #eventFile: string;
  readonly #scratchDir: string;
  readonly #output: WorkerOutput;
  /** Otherwise groups may be renumbered, and the ranks that their errors name are not the launcher's. */
  readonly #stopsAtFailure: boolean;
  readonly #canGiveStack: boolean;
  #monitor: WorkerMonitor | undefined;
  #killReason: KillReason | undefined;
  /** Set if the worker was still running, with no error recorded, when it was asked to stop. */
  #wasStoppedWhileHealthy = false;
  /** Asking a worker where it is can end it in any way, which is then no failure of its own. */
  #wasExamined = false;
  /** An uncaught error that the worker has left to the launcher to print. */
  #withheldError: string | undefined;

  constructor({ config, placement, localRank, dir, reaper, onEvent }: WorkerOptions) {
    const { command, role } = byLocalRank(config.programs)[localRank]!;
    makeDir(dir);
    this.rank = firstRank(placement) + localRank;
    this.#errorFile = join(dir, "error.json");
    this.#scratchDir = placement.scratchDir;
    this.#eventFile = join(this.#scratchDir, `events-${randomUUID()}.jsonl`);
    this.#output = new WorkerOutput(config.output, { rank: this.rank, localRank, role, dir });
    this.#stopsAtFailure = config.onFailure === "stop";
    if (!this.#stopsAtFailure) this.#monitor = new WorkerMonitor(this.#eventFile, onEvent);

    const env = {
      ...this.#output.terminalVariables(),
      ...workerVariables(config, placement, localRank),
      TORCHELASTIC_ERROR_FILE: this.#errorFile,
      RANKWISE_EVENT_FILE: this.#eventFile,
    };
    const inspectPort = config.inspect?.rank === this.rank ? config.inspect.port : undefined;
    const isDebugged = inspectPort !== undefined;
    // On several nodes, a rank's program may be known only now.
    if (isDebugged && !command.isNode)
      say(`--inspect-rank ${this.rank} has no effect: that rank runs ${command.program}, not Node`);
    this.#canGiveStack = this.#stopsAtFailure && !isDebugged && canGiveStack(command);
    if (command.thread) {
      this.#runner = new Thread(command.thread, this.rank, env);
    } else {
      const ownOptions = this.#canGiveStack ? stackOptions(localRank) : [];
      const args = withPreload(command, ownOptions, inspectPort);
      // As under nohup, a job that may outlive its terminal does not read from it.
      const stdin = config.ignoresHangup && isatty(0) ? "ignore" : "inherit";
      const started = pipedSpawn({ ...command, args }, env, placement.scratchDir, stdin);
      this.#runner = this.#process = new ProcessTree(started, config.shutdownTimeoutMs, reaper);
    }
    this.#identity = { rank: this.rank, runnerName: this.#runner.name, isNode: command.isNode };
    this.#output.attach(this.#runner);
    this.#monitor?.start(this.#process?.head.pid);
    this.failure = this.#runner.exited.then((status) => {
      this.#monitor?.close();
      this.#monitor = undefined;
      return this.#failureOf(status);
    });
    this.gone = this.#runner.gone;
  }

  /** Passes a signal to the worker alone, not to its children. */
  forward(signal: NodeJS.Signals): void {
    this.#process?.head.kill(signal);
  }

  setSuspended(isSuspended: boolean): void {
    this.#process?.setSuspended(isSuspended);
  }

  stop(signal: NodeJS.Signals): void {
    this.#wasStoppedWhileHealthy ||= this.#isHealthy();
    this.#runner.stop(signal);
  }

  /** Finds out where the worker is, unless it has ended or is failing. It must be stopped next. */
  async examine(): Promise<StuckWorker | undefined> {
    if (!this.#isHealthy()) return undefined;
    this.#wasExamined = true;
    if (!this.#process) return diagnoseStuck(this.#identity, false, undefined);
    const wasFrozen = isStoppedBySignal(this.#process.head.pid!);
    let reply = this.#canGiveStack ? await askForStack(this.#process, this.#scratchDir) : undefined;
    // Being asked can make a blocking call throw, and that error then shows the place.
    const error = readErrorFile(this.#errorFile);
    if (error) reply ??= { state: "and then threw:", stack: error.text };
    return diagnoseStuck(this.#identity, wasFrozen, reply);
  }

  /** Prints the error that the worker has left unprinted, if it has one. */
  showWithheldError(): void {
    if (this.#withheldError) this.#output.showError(this.#withheldError);
    this.#withheldError = undefined;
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
    this.#runner.stop("SIGKILL");
  }

  #isHealthy(): boolean {
    return !this.#runner.hasExited && !readErrorFile(this.#errorFile);
  }

  #failureOf(status: ExitStatus): Failure | undefined {
    const stderrTail = this.#output.stderrTail();
    const recorded = readErrorFile(this.#errorFile, stderrTail);
    if (recorded?.isWithheld) {
      this.#withheldError = recorded.text;
      this.#output.logError(recorded.text);
      // A job that goes on has no report coming soon.
      if (!this.#stopsAtFailure) this.showWithheldError();
    }
    if (this.#wasExamined || ("code" in status && status.code === 0)) return undefined;
    const isFromStop =
      "signal" in status ? this.#process?.wasSent(status.signal) : "code" in status;
    if (this.#wasStoppedWhileHealthy && isFromStop) return undefined;
    const error = recorded ?? {
      text: stderrTail,
      time: Date.now(),
      isWithheld: false,
      fault: readRecentFault(this.#eventFile),
    };
    const fault = this.#stopsAtFailure ? error.fault : undefined;
    return diagnose(this.#identity, status, { ...error, fault }, this.#killReason);
  }
}

/** The preload takes itself and `ownOptions` out of the options that a forked process inherits. */
function withPreload(
  { isNode, args }: Command,
  ownOptions: readonly string[],
  inspectPort: number | undefined,
): readonly string[] {
  if (!isNode) return args;
  const preload = packageFile("@rankwise/launcher", import.meta.url, "dist/preload/index.cjs");
  const debugging = inspectPort === undefined ? [] : [`--inspect-brk=127.0.0.1:${inspectPort}`];
  return [...ownOptions, `--require=${fileURLToPath(preload)}`, ...debugging, ...args];
}
