// `rankwise run`: ties a job to this process's signals, output and exit status.
import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { Agent } from "../job/agent.js";
import type { JobConfig } from "../job/config.js";
import { describeFailure } from "../job/failure.js";
import { say } from "../output/console.js";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const PASSING_SIGNALS = ["SIGUSR1", "SIGUSR2"] as const;

/** Under `npm run`, one Ctrl-C arrives twice, from the terminal and from npm. */
const DUPLICATE_WINDOW_MS = 1_000;

/** Gives the exit status. */
export async function run(config: JobConfig): Promise<number> {
  if (config.onFailure === "replace" && config.maxRestarts === 0)
    say("--max-restarts is 0, so --on-failure replace will replace no worker");
  closeDeadTerminalsAtExit();
  const agent = new Agent(config);
  let interruptedAt: number | undefined;
  const interrupt = (signal: NodeJS.Signals) => {
    interruptedAt ??= performance.now();
    const isRepeated =
      signal === "SIGINT" && performance.now() - interruptedAt > DUPLICATE_WINDOW_MS;
    agent.interrupt(isRepeated ? "SIGKILL" : signal);
  };
  const suspend = () => {
    agent.setSuspended(true);
    // This returns once the launcher has been continued.
    process.kill(process.pid, "SIGSTOP");
    agent.setSuspended(false);
  };
  const ending = [...ENDING_SIGNALS, ...(config.endingSignals ?? [])];
  // The last entry for a signal counts.
  const handlers = new Map<NodeJS.Signals, (signal: NodeJS.Signals) => void>([
    ["SIGTSTP", suspend],
    ...PASSING_SIGNALS.map((signal) => [signal, () => agent.forward(signal)] as const),
    ...ending.map((signal) => [signal, interrupt] as const),
  ]);
  if (config.ignoresHangup) handlers.set("SIGHUP", () => {});
  for (const [signal, handler] of handlers) process.on(signal, handler);

  try {
    const failure = await agent.run();
    if (failure) say(`the job failed: ${describeFailure(failure)}`);
    return failure?.exitCode ?? 0;
  } finally {
    agent.close();
    for (const signal of ending) process.off(signal, interrupt);
  }
}

/** Node restores a terminal's settings as it exits, and aborts if the terminal has hung up. */
function closeDeadTerminalsAtExit(): void {
  const terminals = [0, 1, 2].filter(isatty);
  process.once("exit", () => {
    for (const fd of terminals) if (!isatty(fd)) closeSync(fd);
  });
}
