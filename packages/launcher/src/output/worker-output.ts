// Routes one worker's stdout and stderr to the console and to log files, as the flags say.
import { appendFileSync, closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { messageOf } from "../errors.js";
import type { OutputConfig, StreamName } from "../job/config.js";
import { hasExited, type PipedProcess } from "../workers/piped-spawn.js";
import { consoleStream, say } from "./console.js";
import { LineTagger } from "./line-tagger.js";

const TAIL_BYTES = 8192;
const TAIL_LINES = 30;
const FORCE_COLOR_BY_DEPTH: Record<number, string> = { 4: "1", 8: "2", 24: "3" };

interface WorkerIdentity {
  readonly rank: number;
  readonly localRank: number;
  readonly dir: string;
}

export class WorkerOutput {
  readonly #config: OutputConfig;
  readonly #worker: WorkerIdentity;
  readonly #tag: string;
  #stderrTail = "";

  constructor(config: OutputConfig, worker: WorkerIdentity) {
    this.#config = config;
    this.#worker = worker;
    this.#tag = `[rank ${worker.rank}] `;
  }

  /** Tells a worker, which sees only pipes, about the terminal at their far end. */
  terminalVariables(): NodeJS.ProcessEnv {
    const terminal = process.stdout;
    if (!terminal.isTTY || this.#route("stdout").logged) return {};
    const columns = terminal.columns - this.#tag.length;
    return {
      FORCE_COLOR: FORCE_COLOR_BY_DEPTH[terminal.getColorDepth()],
      COLUMNS: columns > 0 ? `${columns}` : undefined,
    };
  }

  attach(worker: PipedProcess): void {
    for (const name of ["stdout", "stderr"] as const) {
      const { shown, logged, teed } = this.#route(name);
      const source = worker[name].setEncoding("latin1").resume();
      if (logged) copyToFile(source, join(this.#worker.dir, `${name}.log`));
      if (shown) show(worker, name, new LineTagger(this.#tag, name === "stdout" && !teed));
    }
    worker.stderr.on("data", (chunk: string) => {
      this.#stderrTail = (this.#stderrTail + chunk).slice(-TAIL_BYTES);
    });
  }

  stderrTail(): string {
    const text = Buffer.from(this.#stderrTail, "latin1").toString();
    return text.trimEnd().split("\n").slice(-TAIL_LINES).join("\n");
  }

  #route(name: StreamName): { shown: boolean; logged: boolean; teed: boolean } {
    const { logDir, redirects, tee, localRanksShown } = this.#config;
    const { localRank } = this.#worker;
    const teed = tee?.(localRank, name) ?? false;
    const redirected = redirects?.(localRank, name) ?? false;
    const logsEverything = logDir !== undefined && !redirects && !tee;
    return {
      shown: (teed || !redirected) && (localRanksShown?.includes(localRank) ?? true),
      logged: teed || redirected || logsEverything,
      teed,
    };
  }
}

function show(worker: PipedProcess, name: StreamName, tagger: LineTagger): void {
  const source = worker[name];
  const target = consoleStream(name);
  const write = (text: string) => text && target.write(tagger, text);
  source.on("data", (chunk: string) => {
    write(tagger.push(chunk));
    // A slow reader pauses a running worker. The output of an exited worker is drained at once.
    if (target.stream.writableNeedDrain && !hasExited(worker.child)) {
      source.pause();
      target.onDrain(() => source.resume());
    }
  });
  source.once("close", () => write(tagger.end()));
}

/** A log that cannot be written costs a warning, not the job. */
function copyToFile(source: Readable, path: string): void {
  const file = openSync(path, "a");
  source.once("close", () => closeSync(file));
  source.on("data", function append(chunk: string) {
    try {
      appendFileSync(file, chunk, "latin1");
    } catch (error) {
      source.off("data", append);
      say(`cannot write ${path}: ${messageOf(error)}`);
    }
  });
}
