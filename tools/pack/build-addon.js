// Builds this package's addon from source: `build-addon.js [--if-needed]`.
// Every package that has an addon is published with a copy of this file at its root.
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const folder = dirname(fileURLToPath(import.meta.url));
/** @type {{ name: string, dependencies: Record<string, string> }} */
const { name, dependencies } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

const PLATFORMS = ["", "-musl"].map((libc) => `${process.platform}-${process.arch}${libc}`);

/**
 * Only loading it tells: one for this CPU may still need another C library, or a newer one.
 * @type {(platform: string) => boolean}
 */
function prebuiltFits(platform) {
  const prebuilt = join(folder, "prebuilds", platform);
  try {
    return readdirSync(prebuilt).some((addon) => require(join(prebuilt, addon)));
  } catch {
    return false;
  }
}

/** @type {(...args: string[]) => boolean} */
const cmake = (...args) => spawnSync("cmake", args, { stdio: "inherit" }).status === 0;

/**
 * Gives CMake what cmake-js gives it in the workspace, which spares users that dependency.
 * @type {() => boolean}
 */
function build() {
  const output = join(folder, "build");
  /** @type {string[]} */
  const headers = [require("node-api-headers").include_dir];
  if (dependencies["node-addon-api"]) headers.push(dirname(require.resolve("node-addon-api")));
  const definitions = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DRANKWISE_WERROR=OFF",
    `-DCMAKE_JS_INC=${headers.join(";")}`,
    `-DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${join(output, "Release")}`,
  ];
  // CMake would remember the compiler of an attempt that failed.
  rmSync(output, { recursive: true, force: true });
  return (
    cmake("-S", folder, "-B", output, ...definitions) &&
    cmake("--build", output, "--parallel", `${availableParallelism()}`)
  );
}

const ifNeeded = process.argv.includes("--if-needed");
if (!(ifNeeded && PLATFORMS.some(prebuiltFits)) && !build()) {
  console.error(
    `${name} could not build its addon. It needs CMake 3.18 or later, make and a C++20 compiler, such as GCC 11.`,
  );
  // An install goes on: not every use needs the addon, and one that does says how to get it.
  if (!ifNeeded) process.exitCode = 1;
}
