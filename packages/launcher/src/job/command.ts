// Works out which program runs a script, and refuses one that cannot run before any worker starts.
import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, extname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { LaunchError } from "../errors.js";
import type { Command } from "./config.js";

const isJavaScript = (path: string) => /^\.[cm]?js$/.test(extname(path));
const isTypeScript = (path: string) => /^\.([cm]?ts|tsx)$/.test(extname(path));

/** Scripts are known by their extension, and anything else is a program. */
export function commandFor(script: string, args: readonly string[]): Command {
  if (isJavaScript(script) || isTypeScript(script)) {
    return nodeCommand(script, [script, ...args]);
  }
  if (extname(script) !== ".py") return programCommand(script, args);
  requireFile(script);
  return pythonCommand([script, ...args]);
}

export const pythonCommand = (args: readonly string[]): Command =>
  programCommand(process.env["PYTHON_EXEC"] || "python3", args);

/** Node with `args`, and with whatever it needs in order to load `script`. */
export function nodeCommand(script: string, args: readonly string[]): Command {
  requireFile(script);
  const tsx = tsxFor(script);
  const loader = tsx ? [`--import=${pathToFileURL(tsx).href}`] : [];
  return { program: process.execPath, args: [...loader, ...args], isNode: true };
}

export function programCommand(program: string, args: readonly string[]): Command {
  const candidates = program.includes("/")
    ? [program]
    : (process.env["PATH"] ?? "").split(delimiter).map((dir) => join(dir, program));
  if (candidates.some(isExecutable)) return { program, args, isNode: basename(program) === "node" };
  if (!isFile(program)) throw new LaunchError(`cannot find the program ${program}`);
  const remedy = isExecutable(program) ? `is not on PATH: write ./${program}` : "is not executable";
  throw new LaunchError(`${program} ${remedy}`);
}

/**
 * The path of tsx, if `script` is to be loaded with it. tsx comes first where it is installed, since it
 * also runs enums and the like, which Node cannot.
 */
export function tsxFor(script: string): string | undefined {
  if (!isTypeScript(script)) return undefined;
  try {
    const paths = [resolve(script, ".."), process.cwd()];
    return createRequire(import.meta.url).resolve("tsx", { paths });
  } catch {
    if ((process.features as { typescript?: unknown }).typescript) return undefined;
    throw new LaunchError(
      `Node ${process.versions.node} cannot run ${script} by itself. ` +
        "Install tsx in your project (npm install --save-dev tsx), or use Node 22.18 or later.",
    );
  }
}

function requireFile(path: string): void {
  if (!isFile(path)) throw new LaunchError(`cannot find the script ${path}`);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}
