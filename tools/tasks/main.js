// Runs a cached task of the packages in the folders named, or of all, and builds only what they need:
// `main.js lint|typecheck [folder...]`, or `main.js test [vitest's arguments...]`.
import { serveWorkerSlots } from "rankwise-test-utils/worker-slots";
import { Failure, exitWith, runAttached } from "../bootstrap/processes.js";
import { ENV, build } from "../bootstrap/workspace.js";
import { ROOT } from "../checks/repository.js";
import { select } from "./selection.js";

/** @type {(task: string, folders: string[], env?: NodeJS.ProcessEnv) => Promise<number>} */
function runTask(task, folders, env) {
  const filters = folders.map((folder) => `--filter=./${folder}`);
  const flags = ["--concurrency=2", "--continue=dependencies-successful"];
  const logs = ["--log-prefix=none", `--log-order=${folders.length === 1 ? "stream" : "grouped"}`];
  const command = ["turbo", "run", task, ...filters, ...flags, ...logs];
  return runAttached(command, { cwd: ROOT, env: { ...ENV, ...env } });
}

/** @type {(args: string[]) => Promise<number>} */
async function test(args) {
  const { folders, isWhole } = select(args);
  await build(folders);
  if (!isWhole) {
    return runAttached(["vitest", "run", "--project", "unit", ...args], { cwd: ROOT, env: ENV });
  }
  const slots = await serveWorkerSlots();
  // turbo.json hashes TEST_RUNTIME, so that a pass on one Node does not stand for another.
  const TEST_RUNTIME = `${process.version} ${process.platform} ${process.arch}`;
  return runTask("test", folders, { ...slots.env, TEST_RUNTIME }).finally(slots.close);
}

/** @type {(args: string[]) => Promise<number>} */
async function main([task = "", ...args]) {
  if (task === "test") return test(args);
  const { folders, isWhole } = select(args);
  if (!isWhole) throw new Failure(`${task} takes packages' folders, such as packages/store.`, 2);
  return runTask(task, folders);
}

await exitWith(main(process.argv.slice(2)));
