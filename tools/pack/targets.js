// The systems that prebuilt addons are for, and how to build for each, whatever the host's C library.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { outsideProgram } from "rankwise-test-utils/outside";
import { HOST_PLATFORM } from "./addons.js";

/**
 * @typedef {object} Target
 * @property {string} platform The addon's folder in `prebuilds/`.
 * @property {() => { CXX?: string, CXXFLAGS?: string, LDFLAGS?: string }} toolchain
 * @property {string[]} [leavesOut] Packages that have no addon for it.
 */

/** @type {() => string} */
export const gccForGlibc = () => outsideProgram(`${machine()}-conda-linux-gnu-g++`, "wheel");

/** @type {() => string} */
const libgcc = () =>
  execFileSync(gccForGlibc(), ["-print-libgcc-file-name"], { encoding: "utf8" }).trim();

/** @type {Target} */
export const GLIBC = {
  platform: HOST_PLATFORM,
  toolchain: () => ({
    CXX: gccForGlibc(),
    // RHEL 8's C++ library is too old for C++20. musl's loader takes glibc's libraries for its own, so
    // symbols are bound at once: one that musl lacks then fails the load, and not a later call.
    LDFLAGS: "-static-libstdc++ -static-libgcc -Wl,--gc-sections,-z,now",
  }),
};

/** @type {Target} */
const MUSL = {
  platform: `${HOST_PLATFORM}-musl`,
  toolchain: () => ({
    // Zig links its own C++ library in.
    CXX: `${outsideProgram("zig", "zig")} c++ -target ${machine()}-linux-musl`,
    // A thread has only 128 KiB of stack. The other flags make CMake's probes link as the addon does,
    // or Zig would first compile a static musl and a sanitizer's runtime for them.
    CXXFLAGS: "-Wframe-larger-than=32768 -shared -O3 -fPIC -g0",
    // Zig's runtime lacks what `__builtin_cpu_supports` reads.
    LDFLAGS: process.arch === "x64" ? libgcc() : "",
  }),
  // NVIDIA's driver and NCCL exist only for glibc.
  leavesOut: ["nccl"],
};

/** @type {Target} */
const MACOS = { platform: HOST_PLATFORM, toolchain: () => ({}) };

export const TARGETS = process.platform === "linux" ? [GLIBC, MUSL] : [MACOS];

/**
 * Builds whatever of a package's addon is out of date, and gives the build's folder.
 * @type {(target: Target, source: import("./packages.js").Source) => string}
 */
export function buildFor(target, { folder }) {
  const toolchain = target.toolchain();
  // CMake reads the toolchain only in a new folder.
  const hash = createHash("sha256").update(JSON.stringify(toolchain)).digest("hex").slice(0, 8);
  const output = join(folder, "build", `${target.platform}-${hash}`);
  const env = { ...process.env, CXXFLAGS: "", LDFLAGS: "", ...toolchain };
  // The wheel shares this build, and may be made at the same time.
  const lock = target === GLIBC ? ["flock", output] : [];
  const cmakeJs = [join(folder, "node_modules/.bin/cmake-js"), "compile", "--log-level", "warn"];
  const [program, ...args] = [...lock, ...cmakeJs, "--out", output];
  mkdirSync(output, { recursive: true });
  execFileSync(program, args, { cwd: folder, env, stdio: "inherit" });
  return output;
}
