// The folders that a launcher makes: one for scratch files, and one for logs if they are wanted.
import { existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { LaunchError, messageOf } from "../errors.js";
import { say } from "../output/console.js";
import type { JobConfig } from "./config.js";

export const makeScratchDir = (): string => makeUniqueDir(tmpdir(), "rankwise-");

/** Makes the log folder, in torchrun's layout. */
export function makeLogDir({ output, runId }: JobConfig): string | undefined {
  if (output.logDir === undefined && !output.redirects && !output.tee) return undefined;
  const dir = makeUniqueDir(output.logDir ?? tmpdir(), `${runId.replaceAll("/", "_")}_`);
  say(`logs are in ${dir}`);
  return dir;
}

export const makeDir = (dir: string): void => explained(dirname(dir), () => makeDirs(dir));

function makeUniqueDir(parent: string, prefix: string): string {
  return explained(parent, () => {
    makeDirs(resolve(parent));
    return mkdtempSync(join(resolve(parent), prefix));
  });
}

function explained<T>(parent: string, make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw new LaunchError(`cannot make a folder in ${parent}: ${messageOf(error)}`);
  }
}

/** Node's own `recursive` spins for ever where a file system refuses with ENOENT, as /proc does. */
function makeDirs(dir: string): void {
  if (existsSync(dir)) return;
  makeDirs(dirname(dir));
  try {
    mkdirSync(dir);
  } catch (error) {
    // Another node on the same file system may have been quicker.
    if (!existsSync(dir)) throw error;
  }
}
