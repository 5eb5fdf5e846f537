// One node's part in a job: it runs its workers as the coordinator instructs, and reports how they end.
import { randomBytes, randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";
import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { joinJob } from "../cluster/join.js";
import type {
  Generation,
  FinalInstruction,
  CoordinatorLink,
  NodeInfo,
  Instruction,
} from "../cluster/protocol.js";
import { messageOf } from "../errors.js";
import { say } from "../output/console.js";
import { exitCodeForSignal } from "../workers/diagnosis.js";
import { Reaper } from "../workers/reaper.js";
import { Worker } from "../workers/worker.js";
import { isElastic, userToken, type JobConfig } from "./config.js";
import { nodeFailure, survivorsFailure, type Failure } from "./failure.js";
import { makeLogDir, makeScratchDir } from "./folders.js";

export class Agent {
  /** A private folder that lasts until `close()`, or until the launcher is killed. */
  readonly scratchDir: string;
  readonly #config: JobConfig;
  readonly #node: NodeInfo;
  readonly #token: string | undefined;
  readonly #filesDir: string;
  readonly #reaper: Reaper;
  readonly #interruption = new AbortController();
  #workers: Worker[] = [];
  /** Whether `#workers` were started and have not been told to stop. */
  #isRunning = false;
  #attempts = 0;

  constructor(config: JobConfig) {
    const logDir = makeLogDir(config);
    this.#config = config;
    this.#node = describeNode(config);
    this.#token = storeToken(config);
    this.scratchDir = makeScratchDir();
    this.#filesDir = logDir ?? this.scratchDir;
    this.#reaper = new Reaper(this.scratchDir);
  }

  /** Runs the job to its end, and gives the failure that ended it, if one did. */
  async run(): Promise<Failure | undefined> {
    const { rendezvous, maxRestarts, onFailure } = this.#config;
    const { signal } = this.#interruption;
    try {
      for (let timeoutMs = rendezvous.joinTimeoutMs; ; timeoutMs = rendezvous.rejoinTimeoutMs) {
        const instruction = await this.#takePart(timeoutMs);
        if (instruction.type === "finish") return instruction.failure;
        if (onFailure === "continue" && this.#isRunning) {
          say(`${instruction.reason}; the workers here go on`);
          return await this.#goOnAlone();
        }
        await this.#stopWorkers("SIGTERM");
        if (maxRestarts === 0 && !isElastic(rendezvous)) return nodeFailure(instruction.reason);
        say(`${instruction.reason}; trying to join again`);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
      const reason = signal.reason as NodeJS.Signals;
      return { summary: `the launcher got ${reason}`, exitCode: exitCodeForSignal(reason) };
    } finally {
      await this.#stopWorkers("SIGTERM");
    }
  }

  /** Ends the job: the workers get `signal`, and are killed when their grace period is over. */
  interrupt(signal: NodeJS.Signals): void {
    this.#interruption.abort(signal);
    void this.#stopWorkers(signal);
  }

  forward(signal: NodeJS.Signals): void {
    for (const worker of this.#workers) worker.forward(signal);
  }

  close(): void {
    rmSync(this.scratchDir, { recursive: true, force: true });
    this.#reaper.close();
  }

  /** Joins the job, and follows the coordinator's instructions until the final one. */
  async #takePart(timeoutMs: number): Promise<FinalInstruction> {
    const { signal } = this.#interruption;
    const inbox = new EventEmitter();
    const instructions = on(inbox, "instruction", { signal }) as AsyncIterable<[Instruction]>;
    const send = (instruction: Instruction) => void inbox.emit("instruction", instruction);
    const options = { workerToken: this.#token, timeoutMs, signal };
    const link = await joinJob(this.#config, { node: this.#node, send }, options);
    try {
      for await (const [instruction] of instructions) {
        if (signal.aborted) break;
        if (instruction.type === "start") this.#start(instruction.generation, link);
        else if (instruction.type === "stop") void this.#stopWorkers("SIGTERM");
        else if (instruction.type === "notice") say(instruction.text);
        else return instruction;
      }
      throw signal.reason;
    } catch (error) {
      await this.#stopWorkers("SIGTERM");
      const reason = signal.aborted ? `got ${signal.reason}` : `failed: ${messageOf(error)}`;
      link.report({ type: "leave", reason });
      throw error;
    } finally {
      await link.close();
    }
  }

  #start(generation: Generation, link: CoordinatorLink): void {
    const { masterAddr } = link;
    const placement = {
      ...generation,
      masterAddr,
      scratchDir: this.scratchDir,
      token: this.#token,
    };
    const attemptDir = join(this.#filesDir, `attempt_${this.#attempts++}`);
    const shared = { config: this.#config, placement, reaper: this.#reaper };
    this.#workers = [];
    this.#isRunning = true;
    for (let localRank = 0; localRank < this.#config.nprocs; localRank++) {
      const dir = join(attemptDir, `${localRank}`);
      this.#workers.push(new Worker({ ...shared, localRank, dir }));
    }
    // Workers that an interruption cut short have not done their work, whatever their exit codes.
    const report: CoordinatorLink["report"] = (message) => {
      if (!this.#interruption.signal.aborted) link.report(message);
    };
    const endings = this.#workers.map(async (worker) => {
      const failure = await worker.failure;
      if (failure) report({ type: "failure", failure });
      await worker.gone;
    });
    void Promise.all(endings).then(() => report({ type: "ended" }));
  }

  async #goOnAlone(): Promise<Failure | undefined> {
    const endings = await Promise.all(this.#workers.map((worker) => worker.failure));
    this.#interruption.signal.throwIfAborted();
    const failures = endings.filter((failure) => failure !== undefined);
    return survivorsFailure(failures, endings.length);
  }

  async #stopWorkers(signal: NodeJS.Signals): Promise<void> {
    this.#isRunning = false;
    for (const worker of this.#workers) worker.stop(signal);
    await Promise.all(this.#workers.map((worker) => worker.gone));
  }
}

function describeNode(config: JobConfig): NodeInfo {
  const { nprocs, role, rendezvous } = config;
  const { minNodes, maxNodes, nodeRank } = rendezvous;
  const agreed = {
    "--rdzv-id": config.runId,
    "--rdzv-backend": nodeRank === undefined ? "c10d" : "static",
    "--nnodes": `${minNodes}:${maxNodes}`,
    "--on-failure": config.onFailure,
  };
  return { id: randomUUID(), host: config.localAddr ?? hostname(), nodeRank, nprocs, role, agreed };
}

/** Only Node workers can use a token, and only a one-node job can make one up without sharing it. */
function storeToken({ command, rendezvous }: JobConfig): string | undefined {
  if (!command.isNode) return undefined;
  const madeUp = rendezvous.maxNodes === 1 ? randomBytes(32).toString("hex") : undefined;
  return userToken() ?? madeUp;
}
