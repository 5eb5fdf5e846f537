// Makes a prebuilt addon from one that has been built.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const HOST_PLATFORM = `${process.platform}-${process.arch}`;

/**
 * Writes the addon of the CMake build in `build`, stripped, to `folder`, and gives its path there.
 * @type {(build: string, folder: string) => string}
 */
export function writeStripped(build, folder) {
  const built = join(build, "Release");
  const addon = readdirSync(built).find((name) => name.endsWith(".node"));
  if (!addon) throw new Error(`${built} has no addon.`);
  mkdirSync(folder, { recursive: true });
  // Apple's strip would refuse to remove the symbols that Node looks for.
  const flag = process.platform === "darwin" ? "-x" : "--strip-unneeded";
  execFileSync("strip", [flag, "-o", join(folder, addon), join(built, addon)]);
  return join(folder, addon);
}
