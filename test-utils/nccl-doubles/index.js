// Builds the doubles of the CUDA driver and of NCCL, and gives the environment in which a process
// uses them. They compute on the host: nothing that passes on them has run on a GPU.
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cachedBuild, compile, compileLibrary, filesIn } from "../native-cache.js";

const HERE = dirname(fileURLToPath(import.meta.url));

/** @type {() => string[]} */
export const doublesSources = () => [
  join(HERE, "../../packages/nccl/native/abi.h"),
  ...filesIn(HERE),
];

/**
 * The folder that holds both libraries, which are compiled only when their sources have changed.
 * @type {() => Promise<string>}
 */
export const buildDoubles = () =>
  cachedBuild("doubles", doublesSources(), async (folder) => {
    /** @type {{ include_dir: string }} */
    const { include_dir } = createRequire(import.meta.url)("node-api-headers");
    await compileLibrary(join(HERE, "libcuda.cc"), folder, "libcuda.so.1", "-isystem", include_dir);
    await compileLibrary(
      join(HERE, "libnccl.cc"),
      folder,
      "libnccl.so.2",
      join(folder, "libcuda.so.1"),
    );
  });

/**
 * The path of the program made from `source`, a C++ file that includes client.h.
 * @type {(source: URL) => Promise<string>}
 */
export async function buildProgram(source) {
  const path = fileURLToPath(source);
  const folder = await cachedBuild("program", [path, ...doublesSources()], (draft) =>
    compile(path, `-I${HERE}`, "-ldl", `-o${join(draft, "program")}`),
  );
  return join(folder, "program");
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
