// Sets a fresh clone up, or brings one up to date, then runs a command: `run.js [command args...]`.
import { missingPrerequisites } from "./prerequisites.js";
import { Failure, runAttached } from "./processes.js";

async function main(command) {
  const missing = missingPrerequisites();
  if (missing.length > 0) {
    throw new Failure(
      ["Building Rankwise needs these, which are missing:", ...missing].join("\n  "),
    );
  }
  // Only now, because a Node that is too old could not even load it.
  const { prepareWorkspace } = await import("./workspace.js");
  const env = await prepareWorkspace();
  return command.length > 0 ? runAttached(command, env) : 0;
}

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = error.status;
}
