// Works out which of the workspace's packages a command line is about.
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { parseCLI } from "vitest/node";
import { ROOT } from "../checks/repository.js";

/**
 * The folder of the package that holds `path`, or "" if there is none.
 * @type {(path: string) => string}
 */
function packageOf(path) {
  if (path === "." || path === "" || path.startsWith("..")) return "";
  return existsSync(join(ROOT, path, "package.json")) ? path : packageOf(dirname(path));
}

/**
 * No `folders` means all packages. `isWhole` says that the arguments name packages and nothing else.
 * @type {(args: string[]) => { folders: string[], isWhole: boolean }}
 */
export function select(args) {
  const { filter } = parseCLI(["vitest", "run", ...args], { allowUnknownOptions: true });
  const paths = filter.map((path) => relative(ROOT, resolve(ROOT, path)));
  const folders = paths.map(packageOf);
  // To vitest, any other word is a part of a file's name, which may be in any package.
  if (folders.includes("")) return { folders: [], isWhole: false };
  const isWhole = paths.length === args.length && paths.every((path) => folders.includes(path));
  return { folders: [...new Set(folders)], isWhole };
}
