// Installs the outside programs that are missing: all of them, or the environments named.
import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { run } from "./exec.js";
import {
  CONDA_ENVIRONMENTS,
  DEBIAN_PACKAGES,
  NPM_ENVIRONMENTS,
  OUTSIDE_DIR,
  findOnPath,
  isInstalled,
} from "./index.js";
import { buildTfjsNode } from "./tfjs-node/build.js";

const ENVIRONMENTS = Object.keys({ ...CONDA_ENVIRONMENTS, ...NPM_ENVIRONMENTS });

/** @type {() => void} */
function installDebianPackages() {
  const packages = Object.entries(DEBIAN_PACKAGES)
    .filter(([program]) => !findOnPath(program))
    .map(([, name]) => name);
  if (packages.length === 0) return;
  const asRoot = process.getuid?.() === 0 ? "env" : "sudo";
  const aptGet = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  run(asRoot, ...aptGet, "update");
  run(asRoot, ...aptGet, "install", "-y", "--no-install-recommends", ...packages);
}

/** @type {(environment: string, source: import("./index.js").NpmProgram) => void} */
function installFromNpm(environment, { name, version, program }) {
  if (isInstalled(environment)) return;
  const prefix = join(OUTSIDE_DIR, environment);
  // --force, or npm would refuse the Node that is for an emulator.
  run("npm", "install", "--ignore-scripts", "--force", "--prefix", prefix, `${name}@${version}`);
  const path = join(prefix, "node_modules", name, program);
  chmodSync(path, 0o755);
  mkdirSync(join(prefix, "bin"));
  symlinkSync(path, join(prefix, "bin", basename(program)));
}

/** @param {string} name */
function installEnvironment(name) {
  const packages = CONDA_ENVIRONMENTS[name];
  if (!packages) {
    throw new Error(`Unknown environment "${name}". Known: ${ENVIRONMENTS.join(", ")}`);
  }
  if (isInstalled(name)) return;
  if (!findOnPath("micromamba")) {
    throw new Error(
      "micromamba is missing. See https://mamba.readthedocs.io for how to install it.",
    );
  }
  console.log(`Installing ${packages.join(", ")} from conda-forge`);
  const prefix = join(OUTSIDE_DIR, name);
  try {
    run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...packages);
    if (name === "tfjs-node") buildTfjsNode(prefix);
  } catch (error) {
    // Half an environment would pass for a whole one next time.
    rmSync(prefix, { recursive: true, force: true });
    throw error;
  }
}

const named = process.argv.slice(2);
if (named.length === 0) installDebianPackages();
for (const name of named.length > 0 ? named : ENVIRONMENTS) {
  const fromNpm = NPM_ENVIRONMENTS[name];
  if (fromNpm) installFromNpm(name, fromNpm);
  else installEnvironment(name);
}
