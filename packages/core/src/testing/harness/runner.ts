// One rank's process or worker thread, behind the few things that the harness does with either.
import { fork } from "node:child_process";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { Worker } from "node:worker_threads";
import { packageFile } from "@rankwise/store/runtime";
import type { Message } from "./protocol.js";
import type { RankOutcome } from "./rank.js";

export type Exit = Pick<RankOutcome, "exitCode" | "signal">;

export interface Runner {
  readonly pid: number;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves once it has ended and all its output has been read. */
  readonly exit: Promise<Exit>;
  send(message: Message): void;
  kill(signal: NodeJS.Signals): void;
}

export interface RunnerOptions {
  env: NodeJS.ProcessEnv;
  execArgv: string[];
  onMessage: (message: Message) => void;
  onError: (error: Error) => void;
}

const rankMain = () =>
  packageFile("@rankwise/core", import.meta.url, "dist/testing/harness/rank-main.js");

export function inProcess({ env, execArgv, onMessage, onError }: RunnerOptions): Runner {
  const child = fork(rankMain(), {
    env,
    execArgv,
    serialization: "advanced",
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  child.on("message", onMessage).on("error", onError);
  return {
    pid: child.pid!,
    stdout: child.stdout!,
    stderr: child.stderr!,
    exit: new Promise((resolve) => {
      child.on("close", (exitCode, signal) => resolve({ exitCode, signal }));
    }),
    // A rank that has died cannot be told anything, and its outcome already says so.
    send: (message) => void child.send(message, () => {}),
    kill: (signal) => void child.kill(signal),
  };
}

export function inThread({ env, execArgv, onMessage, onError }: RunnerOptions): Runner {
  const worker = new Worker(rankMain(), { env, execArgv, stdout: true, stderr: true });
  worker.on("message", onMessage).on("error", onError);
  const { stdout, stderr } = worker;
  const exitCode = new Promise<number>((resolve) => worker.on("exit", resolve));
  return {
    pid: process.pid,
    stdout,
    stderr,
    exit: Promise.all([exitCode, finished(stdout), finished(stderr)]).then(([exitCode]) => ({
      exitCode,
      signal: null,
    })),
    send: (message) => worker.postMessage(message),
    kill(signal) {
      if (signal !== "SIGKILL") throw new Error(`a worker thread cannot be sent ${signal}`);
      void worker.terminate();
    },
  };
}
