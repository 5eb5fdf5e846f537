// The `rankwise` command.
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { addRunFlags, type RunFlags } from "./cli/flags.js";
import { jobConfig } from "./cli/job-config.js";
import { run } from "./cli/run.js";
import { LaunchError } from "./errors.js";
import { say } from "./output/console.js";
import { mergeTrace, traced } from "./trace/trace.js";

const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
const { version, description } = JSON.parse(manifest) as { version: string; description: string };

const program = new Command("rankwise")
  .description(description)
  .version(version)
  .enablePositionalOptions();

addRunFlags(program.command("run"))
  .description("start a job's workers on this node, and supervise them")
  .argument("<script>", "a JavaScript, TypeScript or Python script, or any program")
  .argument("[args...]", "passed to the script's workers")
  .passThroughOptions()
  .action(async (script: string, args: string[], flags: RunFlags) => {
    const config = jobConfig(script, args, flags);
    const isOneNode = config.rendezvous.maxNodes === 1;
    const runJob = () => run(config);
    process.exitCode = await (flags.trace ? traced(flags.trace, isOneNode, runJob) : runJob());
  });

program
  .command("trace")
  .description("merge the files that traced ranks left into one Chrome trace")
  .argument("<file>", "the trace to write")
  .argument("<dirs...>", "folders that ranks had as RANKWISE_TRACE_DIR")
  .action(mergeTrace);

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
  if (!(error instanceof LaunchError)) throw error;
  say(`error: ${error.message}`);
  process.exitCode = 1;
}
