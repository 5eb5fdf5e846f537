// Builds tfjs-node against conda-forge's libtensorflow, because its own install script downloads
// binaries from outside any package registry.
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "../exec.js";
import { TFJS_NODE } from "../index.js";

const PACKAGES = [`${TFJS_NODE.name}@4.22.0`, "node-api-headers@1"];

/**
 * Installs the package without the TensorFlow.js that it depends on: a second copy would have its
 * own `Tensor` and `Optimizer` classes, so the workspace's takes its place.
 * @param {string} prefix
 */
function installPackage(prefix) {
  run("npm", "install", "--ignore-scripts", "--prefix", prefix, ...PACKAGES);
  const scope = dirname(join(prefix, TFJS_NODE.folder));
  for (const name of readdirSync(scope)) {
    if (name !== "tfjs-node") rmSync(join(scope, name), { recursive: true });
  }
}

/**
 * @param {string} prefix
 * @param {string} output
 */
function compileBinding(prefix, output) {
  const sources = join(prefix, TFJS_NODE.folder, "binding");
  const libraries = join(prefix, "lib");
  run(
    process.env.CXX ?? "c++",
    ..."-std=c++17 -O2 -w -shared -fPIC -DNAPI_VERSION=8".split(" "),
    `-I${join(prefix, "node_modules/node-api-headers/include")}`,
    `-I${join(prefix, "include")}`,
    join(sources, "tfjs_backend.cc"),
    join(sources, "tfjs_binding.cc"),
    `-L${libraries}`,
    `-Wl,-rpath,${libraries}`,
    "-ltensorflow",
    "-ltensorflow_framework",
    "-o",
    output,
  );
}

/**
 * Adds tfjs-node to an environment that has libtensorflow. The binding marks the environment as
 * whole, so it gets its name last, and only if it loads.
 * @param {string} prefix
 */
export function buildTfjsNode(prefix) {
  installPackage(prefix);
  const unproven = join(prefix, "unproven.node");
  compileBinding(prefix, unproven);
  const preload = `LD_PRELOAD=${join(prefix, TFJS_NODE.cxxLibrary)}`;
  run("env", preload, process.execPath, "--require", unproven, "--eval", "0");
  const binding = join(prefix, TFJS_NODE.binding);
  mkdirSync(dirname(binding), { recursive: true });
  renameSync(unproven, binding);
}
