// Installs the outside programs that are missing: all of them, or the conda environments named.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  CONDA_ENVIRONMENTS,
  DEBIAN_PACKAGES,
  OUTSIDE_DIR,
  findOnPath,
  isInstalled,
} from "./index.js";

const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

function installDebianPackages() {
  const packages = Object.entries(DEBIAN_PACKAGES)
    .filter(([program]) => !findOnPath(program))
    .map(([, name]) => name);
  if (packages.length === 0) return;
  const asRoot = process.getuid() === 0 ? [] : ["sudo"];
  const aptGet = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  run(...aptGet, "update");
  run(...aptGet, "install", "-y", "--no-install-recommends", ...packages);
}

function installEnvironment(name) {
  const packages = CONDA_ENVIRONMENTS[name];
  if (!packages) {
    throw new Error(`Unknown environment "${name}". Known: ${Object.keys(CONDA_ENVIRONMENTS).join(", ")}`);
  }
  if (isInstalled(name)) return;
  if (!findOnPath("micromamba")) {
    throw new Error("micromamba is missing. See https://mamba.readthedocs.io for how to install it.");
  }
  console.log(`Installing ${packages.join(", ")} from conda-forge`);
  const prefix = join(OUTSIDE_DIR, name);
  try {
    run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...packages);
  } catch (error) {
    // Half an environment would pass for a whole one next time.
    rmSync(prefix, { recursive: true, force: true });
    throw error;
  }
}

const named = process.argv.slice(2);
if (named.length === 0) installDebianPackages();
for (const name of named.length > 0 ? named : Object.keys(CONDA_ENVIRONMENTS)) {
  installEnvironment(name);
}
