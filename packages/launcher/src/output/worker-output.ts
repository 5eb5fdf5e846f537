// Routes one worker's stdout and stderr to the console and to log files, as the flags say.
import { hostname } from "node:os";
import { join } from "node:path";
import type { OutputConfig, StreamName } from "../job/config.js";
import type { Runner } from "../workers/runner.js";
import { consoleStream, toLatin1 } from "./console.js";
import { LineTagger } from "./line-tagger.js";
import { LogFile } from "./log-file.js";

/** How long a worker must be silent before its unfinished line is taken for a prompt. */
const PROMPT_PAUSE_MS = 250;
const TAIL_BYTES = 8192;
const TAIL_LINES = 30;
const FORCE_COLOR_BY_DEPTH: Record<number, string> = { 4: "1", 8: "2", 24: "3" };

interface WorkerIdentity {
  readonly rank: number;
  readonly localRank: number;
  readonly role: string;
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
    this.#tag = toLatin1(tagOf(config.tagTemplate ?? "[rank ${rank}] ", worker));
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

  attach(worker: Runner): void {
    for (const name of ["stdout", "stderr"] as const) {
      const { shown, logged, teed } = this.#route(name);
      const source = worker[name].setEncoding("latin1").resume();
      const display = () =>
        displayOf(worker, name, new LineTagger(this.#tag, name === "stdout" && !teed));
      let show = shown ? display() : undefined;
      const log = logged ? this.#openLog(name) : undefined;
      source.once("close", () => log?.close());
      source.on("data", (chunk: string) => {
        if (log?.append(chunk) === false) show ??= display();
        show?.(chunk);
      });
    }
    worker.stderr.on("data", (chunk: string) => {
      this.#stderrTail = (this.#stderrTail + chunk).slice(-TAIL_BYTES);
    });
  }

  /** Adds an error that the worker left unprinted to its log, if it has one. */
  logError(text: string): void {
    if (!this.#route("stderr").logged) return;
    const log = this.#openLog("stderr");
    log.append(toLatin1(`${text}\n`));
    log.close();
  }

  /** Shows such an error as if the worker had printed it. */
  showError(text: string): void {
    if (!this.#route("stderr").shown) return;
    const tagger = new LineTagger(this.#tag, false);
    consoleStream("stderr").write(tagger, tagger.push(toLatin1(`${text}\n`)));
  }

  stderrTail(): string {
    const text = Buffer.from(this.#stderrTail, "latin1").toString();
    return text.trimEnd().split("\n").slice(-TAIL_LINES).join("\n");
  }

  #openLog(name: StreamName): LogFile {
    return new LogFile(join(this.#worker.dir, `${name}.log`));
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

function tagOf(template: string, { rank, localRank, role }: WorkerIdentity): string {
  const values = new Map<string, string | number>(
    Object.entries({ $: "$", rank, local_rank: localRank, role_name: role, hostname: hostname() }),
  );
  return template.replaceAll(
    /\$(?:(\$|\w+)|\{(\w+)\})/g,
    (macro, bare?: string, braced?: string) => `${values.get(bare ?? braced!) ?? macro}`,
  );
}

/** Gives the function that shows each chunk of the worker's stream. */
function displayOf(worker: Runner, name: StreamName, tagger: LineTagger): (chunk: string) => void {
  const source = worker[name];
  const target = consoleStream(name);
  const write = (text: string) => text && target.write(tagger, text);
  let isSilent = false;
  const pause = setTimeout(() => {
    isSilent = !source.isPaused();
    // The immediate lets waiting data be read first, however late the timer was.
    setImmediate(() => isSilent && write(tagger.unfinished()));
  }, PROMPT_PAUSE_MS).unref();
  source.once("close", () => {
    clearTimeout(pause);
    write(tagger.end());
  });
  return (chunk) => {
    isSilent = false;
    pause.refresh();
    write(tagger.push(chunk));
    // A slow reader pauses a running worker. The output of an exited worker is drained at once.
    if (!target.isBackedUp || worker.hasExited) return;
    source.pause();
    void target.flushed().then(() => {
      source.resume();
      return pause.refresh();
    });
  };
}
