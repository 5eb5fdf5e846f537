// `--trace` and `rankwise trace`: has the ranks record their calls, and merges what they leave.
import { randomUUID } from "node:crypto";
import { createWriteStream, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { LaunchError, messageOf } from "../errors.js";
import { say } from "../output/console.js";
import { chromeEvents } from "./chrome.js";
import { readJobs } from "./parts.js";
import type { Job } from "./parts.js";
import { summarize } from "./summary.js";

const partsIn = (dir: string): string[] =>
  readdirSync(dir)
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(dir, name));

function removeIfEmpty(dir: string): void {
  if (readdirSync(dir).length === 0) rmSync(dir, { recursive: true });
}

/** Yields the JSON in pieces, since a long trace would not fit in one string. */
function* traceText(jobs: readonly Job[]): Generator<string> {
  let text = '{"displayTimeUnit":"ms","traceEvents":[';
  let separator = "\n";
  for (const event of chromeEvents(jobs)) {
    text += separator + JSON.stringify(event);
    separator = ",\n";
    if (text.length < 1 << 16) continue;
    yield text;
    text = "";
  }
  yield `${text}\n]}\n`;
}

async function writeTrace(file: string, jobs: readonly Job[]): Promise<void> {
  // A draft and a rename, because launchers that share a file system may all write the same file.
  const draft = `${file}.${randomUUID()}`;
  try {
    await pipeline(traceText(jobs), createWriteStream(draft));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  const lines = jobs.length > 0 ? summarize(jobs) : ["no rank made a call through @rankwise/core"];
  say([`wrote the trace to ${file}, which https://ui.perfetto.dev opens`, ...lines].join("\n"));
}

const cannotWrite = (file: string, error: unknown): LaunchError =>
  new LaunchError(`cannot write the trace ${file}: ${messageOf(error)}`);

/** Merges the files that ranks left in `dirs`. */
export async function mergeTrace(file: string, dirs: readonly string[]): Promise<void> {
  try {
    const parts = dirs.flatMap(partsIn);
    if (parts.length === 0) throw new Error(`no rank has left a file in ${dirs.join(", ")}`);
    await writeTrace(file, readJobs(parts));
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

/** Gives the job's exit status, which a trace that cannot be written turns from 0 to 1. */
export async function traced(
  file: string,
  isOneNode: boolean,
  runJob: () => Promise<number>,
): Promise<number> {
  const dir = resolve(`${file}.ranks`);
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false)
      throw new Error("it is not a file");
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw cannotWrite(file, error);
  }
  const earlier = new Set(partsIn(dir));
  // The workers inherit this variable.
  process.env["RANKWISE_TRACE_DIR"] = dir;
  const status = await runJob().catch((error: unknown) => {
    if (isOneNode) removeIfEmpty(dir);
    throw error;
  });
  try {
    const parts = partsIn(dir).filter((path) => !earlier.has(path));
    await writeTrace(file, readJobs(parts, Date.now()));
    // Other nodes may still need the folder, or the user to merge it with theirs.
    if (!isOneNode) return status;
    for (const path of parts) rmSync(path);
    removeIfEmpty(dir);
    return status;
  } catch (error) {
    say(`${cannotWrite(file, error).message}. The ranks' own files are in ${dir}`);
    return status || 1;
  }
}
