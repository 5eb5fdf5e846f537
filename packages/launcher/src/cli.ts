// The `rankwise` command.
import { readFileSync } from "node:fs";
import { packageFile } from "@rankwise/store/runtime";
import { Command, CommanderError } from "./cli/commander.js";
import { addRunFlags, type RunFlags } from "./cli/flags.js";
import { jobConfig } from "./cli/job-config.js";
import { run } from "./cli/run.js";
import { LaunchError } from "./errors.js";
import {
  consoleStream,
  describeWriteFailure,
  flushConsole,
  onWriteFailure,
  say,
  toLatin1,
} from "./output/console.js";

// A plain job, which should start quickly, has no use for this.
const loadTrace = () => import("./trace/trace.js");

const manifest = readFileSync(
  packageFile("@rankwise/launcher", import.meta.url, "package.json"),
  "utf8",
);
const { version, description } = JSON.parse(manifest) as { version: string; description: string };

const program: Command = new Command("rankwise")
  .description(description)
  .version(version)
  .enablePositionalOptions()
  .configureOutput({ writeOut: (text) => consoleStream("stdout").write(program, toLatin1(text)) })
  .exitOverride();

addRunFlags(program.command("run"))
  .description("start a job's workers on this node, and supervise them")
  .argument("<script>", "a JavaScript, TypeScript or Python script, or any program")
  .argument("[args...]", "passed to the script's workers")
  .passThroughOptions()
  .action(async (script: string, args: string[], flags: RunFlags) => {
    const config = jobConfig(script, args, flags);
    const isOneNode = config.rendezvous.maxNodes === 1;
    const runJob = () => run(config);
    const { trace } = flags;
    process.exitCode = await (trace
      ? (await loadTrace()).traced(trace, isOneNode, runJob)
      : runJob());
  });

program
  .command("trace")
  .description("merge the files that traced ranks left into one Chrome trace")
  .argument("<file>", "the trace to write")
  .argument("<dirs...>", "folders that ranks had as RANKWISE_TRACE_DIR")
  .action(async (file: string, dirs: string[]) => (await loadTrace()).mergeTrace(file, dirs));

program
  .command("doctor")
  .description("report what this machine and project offer to a job")
  .action(async () => {
    const { doctor } = await import("./doctor/doctor.js");
    process.exitCode = await doctor(version);
  });

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof LaunchError) say(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
}

// A job reports a failed write itself. This is for what is printed without one, or after it.
await flushConsole();
onWriteFailure((failure) => {
  const hasNoReader = failure.error.code === "EPIPE" || process[failure.stream].isTTY;
  if (process.exitCode || hasNoReader) return;
  say(`error: the launcher ${describeWriteFailure(failure)}`);
  process.exitCode = 1;
});
