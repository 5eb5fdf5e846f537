// Makes the prebuilt addons of this platform from the ones that the workspace has built.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

/**
 * Writes a package's addon, stripped, to `<prebuilds>/<platform>-<arch>/`.
 * @type {(source: import("./packages.js").Source, prebuilds: string) => void}
 */
export function writePrebuilt({ folder }, prebuilds) {
  const built = join(folder, "build", "Release");
  const addon = readdirSync(built).find((name) => name.endsWith(".node"));
  if (!addon) throw new Error(`${built} has no addon.`);
  const target = join(prebuilds, `${process.platform}-${process.arch}`);
  mkdirSync(target, { recursive: true });
  // Apple's strip would refuse to remove the symbols that Node looks for.
  const flag = process.platform === "darwin" ? "-x" : "--strip-unneeded";
  execFileSync("strip", [flag, "-o", join(target, addon), join(built, addon)]);
}
