// Sets a fresh clone up, or brings one up to date, then runs a command:
// `run.js [--no-build] [command args...]`.
import { missingPrerequisites } from "./prerequisites.js";
import { Failure, exitWith, runAttached } from "./processes.js";

/** @type {(args: string[]) => Promise<number>} */
async function main(args) {
  const missing = missingPrerequisites();
  if (missing.length > 0) {
    throw new Failure(
      ["Building Rankwise needs these, which are missing:", ...missing].join("\n  "),
    );
  }
  // Only now, because a Node that is too old could not even load it.
  const { ENV, build, install } = await import("./workspace.js");
  const shouldBuild = args[0] !== "--no-build";
  const command = shouldBuild ? args : args.slice(1);
  await install();
  if (shouldBuild) await build();
  return command.length > 0 ? runAttached(command, { env: ENV }) : 0;
}

await exitWith(main(process.argv.slice(2)));
