// One node's part in a job: it runs its workers as the coordinator instructs, and reports how they end.
import { randomBytes, randomUUID } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { localLink } from "../cluster/local-link.js";
import { canPresentToken, localRanksOf } from "../cluster/protocol.js";
import type {
  FinalInstruction,
  CoordinatorLink,
  NodeHandle,
  NodeInfo,
  Instruction,
  Report,
} from "../cluster/protocol.js";
import { Supervisor } from "../cluster/supervisor.js";
import { messageOf } from "../errors.js";
import {
  describeWriteFailure,
  flushConsole,
  onWriteFailure,
  say,
  type WriteFailure,
} from "../output/console.js";
import { exitCodeForSignal } from "../workers/diagnosis.js";
import { Reaper } from "../workers/reaper.js";
import { Worker } from "../workers/worker.js";
import { isElastic, userToken, type JobConfig } from "./config.js";
import { describeFailure, nodeFailure, type Failure } from "./failure.js";
import { makeLogDir, makeScratchDir } from "./folders.js";

type Launch = Extract<Instruction, { type: "start" | "add" }>;

/** Why a launcher ends its part in a job early. */
interface Interruption {
  /** Completes "the launcher …". */
  readonly reason: string;
  readonly exitCode: number;
}

export class Agent {
  /** A private folder that lasts until `close()`, or until the launcher is killed. */
  readonly scratchDir: string;
  readonly #config: JobConfig;
  /** This node, as its own supervisor sees it. */
  readonly #self: NodeHandle;
  readonly #token: string | undefined;
  readonly #filesDir: string;
  readonly #reaper: Reaper;
  readonly #interruption = new AbortController();
  /** The latest worker of each local rank. */
  readonly #workers = new Map<number, Worker>();
  /** Those too, and replaced workers of which something is left. */
  readonly #processes = new Set<Worker>();
  /** Follows this node's workers, so as to take over if the coordinator is lost. */
  #supervisor: Supervisor | undefined;
  #isAlone = false;
  /** Whether `#workers` were started and have not been told to stop. */
  #isRunning = false;
  /** Settles when the workers that are being asked where they are have answered. */
  #examination: Promise<unknown> | undefined;
  #attempts = 0;

  constructor(config: JobConfig) {
    const logDir = makeLogDir(config);
    this.#config = config;
    this.#self = {
      node: describeNode(config),
      send: (instruction) => {
        // Not at once, so that the supervisor does not get a report in the middle of a decision.
        if (this.#isAlone && instruction.type === "kill")
          queueMicrotask(() => this.#kill(instruction));
      },
    };
    this.#token = workerToken(config, this.#self.node);
    this.scratchDir = makeScratchDir();
    this.#filesDir = logDir ?? this.scratchDir;
    this.#reaper = new Reaper(this.scratchDir);
  }

  /** Runs the job to its end, and gives the failure that ended it, if one did. */
  async run(): Promise<Failure | undefined> {
    const { signal } = this.#interruption;
    const stopWatching = onWriteFailure((failure) => this.#noteWriteFailure(failure));
    let failure: Failure | undefined;
    try {
      failure = await this.#runAttempts();
    } finally {
      await this.#stopWorkers("SIGTERM");
      this.#showWithheldErrors(failure?.covers);
      // A reader that never reads must not make the launcher deaf to signals.
      if (!signal.aborted) await Promise.race([flushConsole(), once(signal, "abort")]);
      stopWatching();
    }
    // The write that fails may be the job's last.
    return failure ?? this.#interruptionFailure();
  }

  /** Ends the job: the workers get `signal`, and are killed when their grace period is over. */
  interrupt(
    signal: NodeJS.Signals,
    why: Interruption = { reason: `got ${signal}`, exitCode: exitCodeForSignal(signal) },
  ): void {
    this.#interruption.abort(why);
    void this.#stopWorkers(signal);
  }

  forward(signal: NodeJS.Signals): void {
    for (const worker of this.#workers.values()) worker.forward(signal);
  }

  setSuspended(isSuspended: boolean): void {
    for (const worker of this.#processes) worker.setSuspended(isSuspended);
  }

  close(): void {
    rmSync(this.scratchDir, { recursive: true, force: true });
    this.#reaper.close();
  }

  async #runAttempts(): Promise<Failure | undefined> {
    const { rendezvous, maxRestarts, onFailure } = this.#config;
    const { signal } = this.#interruption;
    try {
      for (let timeoutMs = rendezvous.joinTimeoutMs; ; timeoutMs = rendezvous.rejoinTimeoutMs) {
        const instruction = await this.#takePart(timeoutMs);
        if (instruction.type === "finish") return instruction.failure;
        if (this.#supervisor && this.#isRunning) {
          say(`${instruction.reason}; the workers here go on`);
          const failure = await this.#goOnAlone(this.#supervisor);
          if (!failure || onFailure === "continue" || maxRestarts === 0) return failure;
          say(`lost: ${describeFailure(failure)}`);
        }
        await this.#stopWorkers("SIGTERM");
        if (maxRestarts === 0 && !isElastic(rendezvous)) return nodeFailure(instruction.reason);
        say(`${instruction.reason}; trying to join again`);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
      return this.#interruptionFailure();
    }
  }

  #interruptionFailure(): Failure | undefined {
    const why = this.#interruption.signal.reason as Interruption | undefined;
    return why && { summary: `the launcher ${why.reason}`, exitCode: why.exitCode };
  }

  #noteWriteFailure(failure: WriteFailure): void {
    // A terminal that has hung up fails every write.
    if (this.#config.ignoresHangup && process[failure.stream].isTTY) return;
    const reason = describeWriteFailure(failure);
    // As in `rankwise run ... | head`: with its reader gone, a job ends as after a hang-up.
    if (failure.error.code !== "EPIPE") this.interrupt("SIGTERM", { reason, exitCode: 1 });
    else this.interrupt("SIGHUP", { reason, exitCode: exitCodeForSignal("SIGHUP") });
  }

  /** Joins the job, and follows the coordinator's instructions until the final one. */
  async #takePart(timeoutMs: number): Promise<FinalInstruction> {
    const { signal } = this.#interruption;
    const inbox = new EventEmitter();
    const instructions = on(inbox, "instruction", { signal }) as AsyncIterable<[Instruction]>;
    const send = (instruction: Instruction) => void inbox.emit("instruction", instruction);
    const link = await this.#join({ node: this.#self.node, send }, timeoutMs);
    try {
      for await (const [instruction] of instructions) {
        if (signal.aborted) break;
        if (instruction.type === "start" || instruction.type === "add")
          this.#start(instruction, link);
        else if (instruction.type === "kill") this.#kill(instruction);
        else if (instruction.type === "stop") this.#stop(instruction.suspects, link);
        else if (instruction.type === "notice") {
          if (instruction.covers) this.#showWithheldErrors(instruction.covers);
          say(instruction.text);
        } else return instruction;
      }
      throw signal.reason;
    } catch (error) {
      await this.#stopWorkers("SIGTERM");
      const why = signal.reason as Interruption | undefined;
      link.report({ type: "leave", reason: why?.reason ?? `failed: ${messageOf(error)}` });
      throw error;
    } finally {
      await link.close();
    }
  }

  async #join(self: NodeHandle, timeoutMs: number): Promise<CoordinatorLink> {
    const config = this.#config;
    if (config.rendezvous.maxNodes === 1) return localLink(self, config, this.#token);
    const { joinJob } = await import("../cluster/join.js");
    const { signal } = this.#interruption;
    return joinJob(config, self, { workerToken: this.#token, timeoutMs, signal });
  }

  #start(launch: Launch, link: CoordinatorLink): void {
    const config = this.#config;
    const isNewcomer = launch.type === "add";
    if (!isNewcomer) this.#showWithheldErrors();
    const localRanks = isNewcomer ? launch.localRanks : localRanksOf(this.#self.node);
    const placement = {
      ...launch.generation,
      masterAddr: link.masterAddr,
      scratchDir: this.scratchDir,
      token: this.#token,
      isNewcomer,
    };
    if (!isNewcomer || !this.#isRunning) {
      this.#supervisor = config.onFailure === "stop" ? undefined : new Supervisor(config);
      this.#isAlone = false;
    }
    this.#isRunning = true;
    this.#supervisor?.add(this.#self, localRanks, isNewcomer);
    const report = (message: Report) => {
      // Workers that an interruption cut short have not done their work, whatever their exit codes.
      if (!this.#interruption.signal.aborted && !this.#isAlone) link.report(message);
      if ("localRank" in message) this.#supervisor?.receive(this.#self, message);
    };
    const attemptDir = join(this.#filesDir, `attempt_${this.#attempts++}`);
    const workers = localRanks.map((localRank) => {
      const worker = new Worker({
        config,
        placement,
        localRank,
        dir: join(attemptDir, `${localRank}`),
        reaper: this.#reaper,
        onEvent: (event) => report({ ...event, localRank }),
      });
      this.#workers.set(localRank, worker);
      this.#processes.add(worker);
      return [localRank, worker] as const;
    });
    const endings = workers.map(async ([localRank, worker]) => {
      const failure = await worker.failure;
      report(failure ? { type: "failure", localRank, failure } : { type: "success", localRank });
      await worker.gone;
      this.#processes.delete(worker);
    });
    void Promise.all(endings)
      .then(() => this.#examination)
      .then(() => report({ type: "ended" }));
  }

  #stop(suspects: readonly number[], link: CoordinatorLink): void {
    this.#isRunning = false;
    const stops = [...this.#processes].map(async (worker) => {
      const stuck = suspects.includes(worker.rank) && (await worker.examine());
      if (stuck) link.report({ type: "stuck", worker: stuck });
      worker.stop("SIGTERM");
    });
    this.#examination = Promise.all(stops);
  }

  /** Ends the last attempt's output with the errors that no report of it `covers`. */
  #showWithheldErrors(covers: readonly number[] = []): void {
    for (const worker of this.#workers.values())
      if (!covers.includes(worker.rank)) worker.showWithheldError();
    this.#workers.clear();
  }

  #kill({ localRank, reason }: Extract<Instruction, { type: "kill" }>): void {
    this.#workers.get(localRank)?.kill(reason);
  }

  async #goOnAlone(supervisor: Supervisor): Promise<Failure | undefined> {
    this.#isAlone = true;
    supervisor.noteIsolation();
    await this.#workersGone();
    this.#interruption.signal.throwIfAborted();
    return supervisor.failure();
  }

  async #stopWorkers(signal: NodeJS.Signals): Promise<void> {
    this.#isRunning = false;
    for (const worker of this.#processes) worker.stop(signal);
    await this.#workersGone();
  }

  async #workersGone(): Promise<void> {
    await Promise.all([...this.#processes].map((worker) => worker.gone));
  }
}

function describeNode(config: JobConfig): NodeInfo {
  const { minNodes, maxNodes, nodeRank } = config.rendezvous;
  const programs = config.programs.map(({ command: { isNode }, nprocs, role }) => ({
    nprocs,
    role,
    isNode,
  }));
  const agreed = {
    "--rdzv-id": config.runId,
    "--rdzv-backend": nodeRank === undefined ? "c10d" : "static",
    "--nnodes": `${minNodes}:${maxNodes}`,
    "--on-failure": config.onFailure,
  };
  return { id: randomUUID(), host: config.localAddr ?? hostname(), nodeRank, programs, agreed };
}

/** Only a one-node job can make a token up without sharing it, and does so if its store can use one. */
function workerToken({ rendezvous }: JobConfig, node: NodeInfo): string | undefined {
  const makesOneUp = rendezvous.maxNodes === 1 && canPresentToken(node);
  return userToken() ?? (makesOneUp ? randomBytes(32).toString("hex") : undefined);
}
