// Builds the doubles of the CUDA driver and of NCCL, and gives the environment in which a process
// uses them. They compute on the host: nothing that passes on them has run on a GPU.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
} from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const HERE = dirname(fileURLToPath(import.meta.url));
const CACHE = join(HERE, "..", ".cache");

/** @type {() => string[]} */
const compilerFlags = () => [
  ..."-std=c++20 -O1 -shared -fPIC -pthread -Wall -Werror".split(" "),
  ...(process.env.CXXFLAGS?.split(" ").filter(Boolean) ?? []),
];

/** @type {() => string} */
function fingerprint() {
  const hash = createHash("sha256").update(compilerFlags().join());
  for (const file of ["../../packages/nccl/native/abi.h", ...readdirSync(HERE)]) {
    hash.update(readFileSync(join(HERE, file)));
  }
  return hash.digest("hex").slice(0, 16);
}

/** @type {(folder: string) => Promise<void>} */
async function compile(folder) {
  /** @type {{ include_dir: string }} */
  const { include_dir } = createRequire(import.meta.url)("node-api-headers");
  /** @type {(source: string, name: string, ...more: string[]) => Promise<unknown>} */
  const build = (source, name, ...more) =>
    promisify(execFile)(process.env.CXX ?? "c++", [
      ...compilerFlags(),
      join(HERE, source),
      `-Wl,-soname,${name},-z,nodelete`,
      `-o${join(folder, name)}`,
      ...more,
    ]);
  await build("libcuda.cc", "libcuda.so.1", "-isystem", include_dir);
  await build("libnccl.cc", "libnccl.so.2", join(folder, "libcuda.so.1"), "-Wl,-rpath,$ORIGIN");
}

/**
 * The folder that holds both libraries, which are compiled only when their sources have changed.
 * @returns {Promise<string>}
 */
export async function buildDoubles() {
  const folder = join(CACHE, `doubles-${fingerprint()}`);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(join(CACHE, "draft-"));
  try {
    await compile(draft);
    renameSync(draft, folder);
  } catch (error) {
    // Another test file may have got there first.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/**
 * To lay over a new process's environment. These variables then change what it sees:
 * - `DOUBLE_GPUS`: how many pretend GPUs, from 0 to 8. Otherwise 4.
 * - `DOUBLE_GPU_MIB`: the memory that each can give out, beside NCCL's own. Otherwise 8192.
 * - `DOUBLE_NCCL_VERSION`: the release to behave as, such as 22203. Otherwise 23203.
 * - `NCCL_COMM_BLOCKING`, `NCCL_RUNTIME_CONNECT` and `NCCL_HOSTID`, as in NCCL.
 * @returns {Promise<Record<string, string>>}
 */
export async function doublesEnv() {
  const folder = await buildDoubles();
  return {
    LD_LIBRARY_PATH: [folder, process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
    RANKWISE_NCCL_LIBRARY: join(folder, "libnccl.so.2"),
  };
}

/**
 * For a process that runs on the doubles. Addresses and streams are plain numbers.
 * - `counter(name)`: the calls of a function so far; NCCL's kernels, as `launches`, and their blocks,
 *   as `ctas`; the threads that NCCL has started, as `ncclThreads`; or what is in use: `deviceBytes`,
 *   `pinnedBytes`, `ncclDeviceBytes`, `communicators`, `streams`, `events`, `premulSums`.
 * - `launchedBytes(index)`: the size of the first call in that launch, counted from 0, or -1.
 * - `inject(name, error)`: makes the next call of a function fail, or with `ncclKernel` the next kernel.
 *   With `ncclGarbage`, the next kernel whose peer aborts ends with no error and no result.
 * - `foreignMemory(kind, device, bytes)`, of kind 0 (device), 1 (pinned) or 2 (managed), and
 *   `foreignStream(device)`: another library's.
 * - `fillSlowly(stream, address, bytes, value)`: sets the bytes after 100 ms on that stream.
 * @returns {Record<string, (...args: (string | number)[]) => number | undefined>}
 */
export function controls() {
  const library = process.env.RANKWISE_NCCL_LIBRARY;
  if (!library) throw new Error("This process was not started with doublesEnv().");
  const module = { exports: {} };
  process.dlopen(module, join(dirname(library), "libcuda.so.1"));
  return module.exports;
}
