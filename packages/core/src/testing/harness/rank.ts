// A test's handle on one rank that it started.
import { Topics } from "./protocol.js";
import type { Message } from "./protocol.js";
import type { Exit, Runner, RunnerOptions } from "./runner.js";

/** @ts-ignore In a project without @types/node, any value will do. */
type SignalName = NodeJS.Signals;

/** How a rank ended. One that was killed or called `process.exit` has no `value` and no `error`. */
export interface RankOutcome<T = unknown> {
  rank: number;
  exitCode: number | null;
  signal: SignalName | null;
  /** Whether its function returned. */
  returned: boolean;
  value: T | undefined;
  /** What its function threw, with a `DistError`'s fields. */
  error: (Error & { code?: string; ranks?: number[]; worldRanks?: number[] }) | undefined;
  stdout: string;
  stderr: string;
}

/** A test's handle on one rank. It comes from `startRanks`. */
export class Rank<T = unknown> {
  /** Resolves once the rank is gone, and never rejects. */
  readonly outcome: Promise<RankOutcome<T>>;
  readonly #runner: Runner;
  readonly #topics = new Topics();

  /** @internal */
  constructor(
    start: Message & { kind: "start" },
    launch: (listeners: Pick<RunnerOptions, "onMessage" | "onError">) => Runner,
  ) {
    const state: Omit<RankOutcome<T>, keyof Exit> = {
      rank: start.rank,
      returned: false,
      value: undefined,
      error: undefined,
      stdout: "",
      stderr: "",
    };
    this.#runner = launch({
      onError: (error) => (state.error ??= error),
      onMessage: (message) => {
        if (message.kind === "tell") this.#topics.told(message.topic, message.value);
        if (message.kind === "threw") state.error = Object.assign(new Error(), message.fields);
        if (message.kind === "returned") [state.returned, state.value] = [true, message.value as T];
      },
    });
    for (const name of ["stdout", "stderr"] as const) {
      this.#runner[name].setEncoding("utf8").on("data", (text: string) => (state[name] += text));
    }
    this.outcome = this.#runner.exit.then((exit) => ({ ...state, ...exit }));
    this.#runner.send(start);
  }

  /** The id of the rank's process, which for a thread is the test's own. */
  get pid(): number {
    return this.#runner.pid;
  }

  /** Sends the process a signal. A worker thread takes only SIGKILL, which terminates it. */
  kill(signal: SignalName = "SIGKILL"): void {
    this.#runner.kill(signal);
  }

  /** Resolves the rank's `heard(topic)` with `value`. */
  tell(topic: string, value?: unknown): void {
    this.#runner.send({ kind: "tell", topic, value });
  }

  /** Gives the value of the rank's `tell(topic)`, past or future. Rejects if it ends without one. */
  heard<V = unknown>(topic: string): Promise<V> {
    const ended = this.outcome.then((outcome) => {
      throw new Error(`"${topic}" was never told: ${describeOutcome(outcome)}`);
    });
    return Promise.race([this.#topics.heard<V>(topic), ended]);
  }
}

export function describeOutcome(outcome: RankOutcome): string {
  const { rank, returned, error, exitCode, signal, stderr } = outcome;
  const end = signal ? `was ended by ${signal}` : `exited with ${exitCode}`;
  const story = error
    ? `threw ${error.stack ?? error.message}`
    : `${end} ${returned ? "after" : "before"} its function returned`;
  return `rank ${rank} ${story}\n${stderr}`.trimEnd();
}
