// spawn(): a job on this host as a function call.
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { packageFile } from "@rankwise/store/runtime";
import { Agent } from "../job/agent.js";
import { nodeCommand, tsxFor } from "../job/command.js";
import { DEFAULT_ROLE, oneHostJob } from "../job/config.js";
import { describeFailure, type Failure } from "../job/failure.js";
import { flushConsole, say } from "../output/console.js";
import { markBuffers, restoreBuffers, type Marked } from "./clone.js";
import { has, put, take } from "./exchange.js";

export interface SpawnOptions {
  /** How many ranks to start. */
  nprocs: number;
  /** Structured-clone values, which every rank's function gets after its rank. */
  args?: readonly unknown[] | undefined;
  /**
   * Runs the ranks as worker threads of this process, each with its own copy of `process.env`. A
   * `SharedArrayBuffer` in `args` or in a result is then shared.
   */
  threads?: boolean | undefined;
}

/**
 * Starts `nprocs` processes or threads with the variables that `initProcessGroup` reads, and in each calls the
 * module's default export with `(rank, ...args)`. Resolves to the results, by rank, once all have
 * exited. If one fails, the others are stopped, and it rejects with that rank's own error, to which
 * it adds `rank`.
 *
 * @param moduleUrl A `file:` URL, or a path from the working directory.
 */
export async function spawn<Result = unknown>(
  moduleUrl: URL | string,
  options: SpawnOptions,
): Promise<Result[]> {
  const path = toPath(moduleUrl);
  const { nprocs, args = [], threads = false } = options ?? {};
  if (!Number.isInteger(nprocs) || nprocs < 1)
    throw invalid("nprocs", "an integer above 0", nprocs);
  if (!Array.isArray(args)) throw invalid("args", "an array", args);
  if (typeof threads !== "boolean") throw invalid("threads", "true or false", threads);

  const entry = packageFile("@rankwise/launcher", import.meta.url, "dist/spawn/entry.js");
  const call = { moduleUrl: pathToFileURL(path).href, args };
  const replies = new Map<number, unknown>();
  let command = nodeCommand(path, [fileURLToPath(entry)]);
  if (threads) {
    // Cloned now, since the caller may change `args` before the threads have started.
    const data = structuredClone(markBuffers(call));
    const onReply = (rank: number, reply: unknown) =>
      replies.set(rank, restoreBuffers(reply as Marked<unknown>));
    command = { ...command, thread: { script: entry, tsx: tsxFor(path), data, onReply } };
  }
  const agent = new Agent(oneHostJob([{ command, nprocs, role: DEFAULT_ROLE }]));
  const dir = agent.scratchDir;
  try {
    if (!threads) put(dir, "call", call);
    const failure = await agent.run();
    // One rank's error cannot speak for the others, or for one that was stuck.
    if (failure && (failure.covers?.length ?? 0) > 1) {
      say(`the job failed: ${describeFailure(failure)}`);
      await flushConsole();
    }
    if (failure) throw errorBehind(failure, dir);
    return Array.from({ length: nprocs }, (_, rank) => {
      if (replies.has(rank)) return replies.get(rank) as Result;
      if (has(dir, `result-${rank}`)) return take(dir, `result-${rank}`) as Result;
      throw Object.assign(new Error(`rank ${rank} exited before its function returned`), { rank });
    });
  } finally {
    agent.close();
  }
}

function errorBehind(failure: Failure, dir: string): unknown {
  const rank = failure.worker?.rank;
  if (rank === undefined || !has(dir, `thrown-${rank}`)) {
    return Object.assign(new Error(describeFailure(failure)), { rank });
  }
  const { error, fields } = take(dir, `thrown-${rank}`);
  return error instanceof Error ? Object.assign(error, fields, { rank }) : error;
}

function toPath(moduleUrl: unknown): string {
  const isUrl = moduleUrl instanceof URL || String(moduleUrl).startsWith("file:");
  if (isUrl) return fileURLToPath(moduleUrl as URL | string);
  if (typeof moduleUrl === "string") return resolve(moduleUrl);
  throw invalid("moduleUrl", "a file URL or a path", moduleUrl);
}

const invalid = (name: string, expected: string, value: unknown) =>
  new TypeError(`${name} must be ${expected}, not ${inspect(value)}`);
