// Runs a module's function in real processes that can form a group, and always reaps them.
import { pathToFileURL } from "node:url";
import { TcpStore } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { Rank, describeOutcome } from "./rank.js";
import type { RankOutcome } from "./rank.js";
import { inProcess, inThread } from "./runner.js";

type Variables = Readonly<Record<string, string | undefined>>;

export interface RanksOptions {
  size: number;
  /** The export to call with a `RankContext`. `"default"` unless given. */
  name?: string | undefined;
  /** Any structured-clone value. */
  args?: unknown;
  /** Laid over this process's environment and the rank variables. `undefined` unsets. */
  env?: Variables | ((rank: number) => Variables) | undefined;
  /** Flags for Node, such as `--expose-gc`. */
  execArgv?: readonly string[] | undefined;
  /** Ranks still there after this long are killed. 100 000 unless given. */
  timeoutMs?: number | undefined;
  /** Worker threads of this process instead of processes. */
  threads?: boolean | undefined;
}

export interface RunningRanks<T = unknown> extends AsyncDisposable {
  readonly ranks: readonly Rank<T>[];
  /** How each rank ended. Rejects if they had to be killed at the timeout. */
  outcomes(): Promise<RankOutcome<T>[]>;
  /** What each rank returned. If one fails or exits with an error, it ends the rest and rejects. */
  results(): Promise<T[]>;
  /** Kills the ranks that are left, and waits until they are gone. */
  stop(): Promise<void>;
}

const DEFAULT_TIMEOUT_MS = 100_000;
/** After one rank has failed, the others have this long to say what they saw. */
const GRACE_MS = 3000;
const HOST = "127.0.0.1";

/** What torchrun sets, with this process in the agent's role as the store's host. */
function rankVariables(rank: number, size: number, port: number): Variables {
  return {
    RANK: `${rank}`,
    LOCAL_RANK: `${rank}`,
    WORLD_SIZE: `${size}`,
    LOCAL_WORLD_SIZE: `${size}`,
    MASTER_ADDR: HOST,
    MASTER_PORT: `${port}`,
    TORCHELASTIC_USE_AGENT_STORE: "True",
    RANKWISE_STORE_AUTH: undefined,
  };
}

function launchRank<T>(module: URL, options: RanksOptions, rank: number, port: number): Rank<T> {
  const { size, name = "default", args, env, execArgv = [], threads } = options;
  const variables = Object.entries({
    ...process.env,
    ...rankVariables(rank, size, port),
    ...(typeof env === "function" ? env(rank) : env),
  }).filter(([, value]) => value !== undefined);
  const settings = { env: Object.fromEntries(variables), execArgv: [...execArgv] };
  return new Rank({ kind: "start", module: module.href, name, rank, size, args }, (listeners) =>
    (threads ? inThread : inProcess)({ ...settings, ...listeners }),
  );
}

const hasFailed = ({ returned, exitCode }: RankOutcome): boolean => !returned || exitCode !== 0;

const report = (headline: string, outcomes: readonly RankOutcome[]): Error =>
  new Error([headline, ...outcomes.map(describeOutcome)].join("\n"));

/**
 * Starts `size` ranks, each of which calls a function of `module`, a JavaScript file. The function
 * calls `initProcessGroup` itself, and needs no options but the backend.
 */
export async function startRanks<T = unknown>(
  module: URL | string,
  options: RanksOptions,
): Promise<RunningRanks<T>> {
  const { size, args, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  if (!Number.isInteger(size) || size < 1) {
    throw new RangeError(`size must be an integer above 0, but is ${size}`);
  }
  // Throws now if `args` cannot be cloned: a rank that had started would wait for them for ever.
  structuredClone(args);
  const url =
    typeof module === "string" && !module.startsWith("file:")
      ? pathToFileURL(module)
      : new URL(module);
  const store = await TcpStore.listen({ host: HOST, port: 0 });

  const ranks: Rank<T>[] = [];
  const killAll = (): void => ranks.forEach((rank) => rank.kill());
  try {
    while (ranks.length < size) ranks.push(launchRank(url, options, ranks.length, store.port));
  } catch (error) {
    killAll();
    await store.close();
    throw error;
  }

  let timedOut = false;
  const deadline = new Deadline(timeoutMs, () => {
    timedOut = true;
    killAll();
  });
  process.on("exit", killAll);
  const ended = Promise.all(ranks.map((rank) => rank.outcome)).finally(() => {
    deadline.cancel();
    process.off("exit", killAll);
    return store.close();
  });

  async function outcomes(): Promise<RankOutcome<T>[]> {
    const all = await ended;
    if (timedOut) throw report(`The ranks were killed after ${timeoutMs} ms.`, all);
    return all;
  }

  async function results(): Promise<T[]> {
    for (const { outcome } of ranks) {
      void outcome.then((end) => hasFailed(end) && setTimeout(killAll, GRACE_MS).unref());
    }
    const failed = (await outcomes()).filter(hasFailed);
    if (failed.length > 0) throw report(`${failed.length} of ${size} ranks failed.`, failed);
    return (await ended).map(({ value }) => value as T);
  }

  async function stop(): Promise<void> {
    killAll();
    await ended;
  }

  return { ranks, outcomes, results, stop, [Symbol.asyncDispose]: stop };
}

/** `startRanks`, then what each rank returned. */
export async function runRanks<T = unknown>(
  module: URL | string,
  options: RanksOptions,
): Promise<T[]> {
  return (await startRanks<T>(module, options)).results();
}
