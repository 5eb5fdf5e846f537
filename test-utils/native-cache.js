// Compiles the tests' native code, and keeps the result until its sources change.
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const CACHE = join(dirname(fileURLToPath(import.meta.url)), ".cache");

/** @type {() => string[]} */
const compilerFlags = () => [
  ..."-std=c++20 -O1 -fPIC -pthread -Wall -Werror".split(" "),
  ...(process.env.CXXFLAGS?.split(" ").filter(Boolean) ?? []),
];

/** @type {(...args: string[]) => Promise<unknown>} */
export const compile = (...args) =>
  promisify(execFile)(process.env.CXX ?? "c++", [...compilerFlags(), ...args]);

/**
 * Compiles a library that is never unloaded, and that finds its neighbours in `folder`.
 * @type {(source: string, folder: string, name: string, ...more: string[]) => Promise<unknown>}
 */
export const compileLibrary = (source, folder, name, ...more) =>
  compile(
    "-shared",
    source,
    `-Wl,-soname,${name},-z,nodelete,-rpath,$ORIGIN`,
    `-o${join(folder, name)}`,
    ...more,
  );

/** @type {(folder: string) => string[]} */
export const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));

/**
 * Gives a descriptor, which holds the lock until it is closed or this process ends.
 * @type {(path: string) => Promise<number>}
 */
async function acquireLock(path) {
  const descriptor = openSync(path, "w");
  await once(spawn("flock", ["0"], { stdio: [descriptor, "ignore", "inherit"] }), "exit");
  return descriptor;
}

/**
 * The folder that `build` has filled, now or for the same `sources` before.
 * @param {string} name
 * @param {string[]} sources
 * @param {(folder: string) => Promise<unknown>} build
 * @returns {Promise<string>}
 */
export async function cachedBuild(name, sources, build) {
  const hash = createHash("sha256").update(compilerFlags().join());
  for (const source of sources) hash.update(readFileSync(source));
  const folder = join(CACHE, `${name}-${hash.digest("hex").slice(0, 16)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const lock = await acquireLock(`${folder}.lock`);
  const draft = mkdtempSync(join(CACHE, "draft-"));
  try {
    // Another test file may have held the lock first.
    if (!existsSync(folder)) {
      await build(draft);
      renameSync(draft, folder);
    }
  } finally {
    closeSync(lock);
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}
