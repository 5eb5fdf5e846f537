// `rankwise run`: ties a job to this process's signals, output and exit status.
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
  const agent = new Agent(config);
  let interruptedAt: number | undefined;
  const interrupt = (signal: NodeJS.Signals) => {
    interruptedAt ??= performance.now();
    const isRepeated =
      signal === "SIGINT" && performance.now() - interruptedAt > DUPLICATE_WINDOW_MS;
    agent.interrupt(isRepeated ? "SIGKILL" : signal);
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  for (const signal of PASSING_SIGNALS) process.on(signal, () => agent.forward(signal));
  // As in `rankwise run ... | head`: with its reader gone, a job ends as any program would.
  for (const stream of [process.stdout, process.stderr])
    stream.on("error", () => interrupt("SIGHUP"));

  try {
    const failure = await agent.run();
    if (failure) say(`the job failed: ${describeFailure(failure)}`);
    return failure?.exitCode ?? 0;
  } finally {
    agent.close();
    for (const signal of ENDING_SIGNALS) process.off(signal, interrupt);
  }
}
