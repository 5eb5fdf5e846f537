// Runs the host code of a real NCCL with no GPU: its set-up, allocations, threads, launches and aborts.
// Its static CUDA runtime is redirected to the driver's double, and the doubles' kernels move the data.
// It needs Linux on x86-64, and nothing that passes on it has run on a GPU.
import { execFile } from "node:child_process";
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { cachedBuild, compile, compileLibrary, filesIn } from "../native-cache.js";
import { buildDoubles, doublesSources } from "../nccl-doubles/index.js";
import { outsidePrefix } from "../outside/index.js";

/**
 * As on the doubles, with NCCL's real `launches`, `ctas` and `ncclDeviceBytes`. It has no `ncclThreads`,
 * but `threads` counts all that the process has started, and `ncclHostBytes` is NCCL's pinned memory.
 * `streams` and `events` include NCCL's.
 */
export { controls } from "../nccl-doubles/index.js";

/** The releases that outside/index.js pins. */
export const NCCL_VERSIONS = ["2.22", "2.26", "2.29", "2.32"];

const HERE = dirname(fileURLToPath(import.meta.url));

/** @type {() => string} */
function cudaHeaders() {
  const targets = join(outsidePrefix("cuda"), "targets");
  return join(targets, `${readdirSync(targets)[0]}`, "include");
}

/**
 * The folder of the libraries that a rank loads, which serve every release.
 * @type {() => Promise<string>}
 */
const buildLibraries = () =>
  cachedBuild("nccl-host", [...doublesSources(), ...filesIn(HERE)], async (folder) => {
    const [driver, standIns] = [join(folder, "libcuda.so.1"), join(folder, "cuda.o")];
    const includes = [`-I${join(HERE, "../nccl-doubles")}`, "-isystem", cudaHeaders()];
    await Promise.all([
      buildDoubles().then((doubles) => copyFileSync(join(doubles, "libcuda.so.1"), driver)),
      compile("-c", join(HERE, "cuda.cc"), ...includes, `-o${standIns}`),
      compileLibrary(join(HERE, "nvml.cc"), folder, "libnvidia-ml.so.1"),
      compileLibrary(join(HERE, "threads.cc"), folder, "libthreads.so"),
    ]);
    await compileLibrary(
      join(HERE, "libnccl.cc"),
      folder,
      "libnccl.so.2",
      ...includes,
      standIns,
      driver,
    );
  });

/** The CUDA runtime's functions, and the one through which NCCL gives its proxy work. */
const REDIRECTED = /^\w+ [tT] (cuda[A-Z]\w*|_Z15ncclProxySaveOp\w*)$/gm;

/**
 * The path of a list of the functions to redirect in the library of that environment.
 * @type {(prefix: string) => Promise<string>}
 */
async function listSymbols(prefix) {
  const sources = [join(prefix, "conda-meta/history"), fileURLToPath(import.meta.url)];
  const folder = await cachedBuild("nccl-symbols", sources, async (draft) => {
    const { stdout } = await promisify(execFile)("nm", [join(prefix, "lib/libnccl.so.2")], {
      maxBuffer: Infinity,
    });
    writeFileSync(join(draft, "symbols"), stdout.match(REDIRECTED)?.join("\n") ?? "");
  });
  return join(folder, "symbols");
}

/**
 * To lay over a new process's environment. It then has that release of NCCL and eight pretend GPUs.
 * @param {string} version One of `NCCL_VERSIONS`.
 * @param {{ emptyKernels?: boolean }} [options] Empty kernels move no data and wait for no peer.
 * @returns {Promise<Record<string, string>>}
 */
export async function hostEnv(version, { emptyKernels = false } = {}) {
  const prefix = outsidePrefix(`nccl-${version}`);
  const folder = await buildLibraries();
  // NCCL needs its environment's C++ library, which is newer than the system's.
  const libraries = [folder, join(prefix, "lib"), process.env.LD_LIBRARY_PATH];
  return {
    LD_LIBRARY_PATH: libraries.filter(Boolean).join(delimiter),
    LD_PRELOAD: join(folder, "libthreads.so"),
    RANKWISE_NCCL_LIBRARY: join(folder, "libnccl.so.2"),
    DOUBLE_GPUS: "8",
    SHIM_LIBRARY: join(prefix, "lib/libnccl.so.2"),
    SHIM_SYMBOLS: await listSymbols(prefix),
    SHIM_EMPTY_KERNELS: emptyKernels ? "1" : "0",
    // NCCL stays on the loopback interface, and its RAS service opens no fixed port.
    NCCL_SOCKET_IFNAME: "lo",
    NCCL_IB_DISABLE: "1",
    NCCL_RAS_ENABLE: "0",
  };
}
