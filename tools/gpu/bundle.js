// Writes one archive that tests and times the NCCL backend on an offline GPU host:
// `bundle.js [--out dist-packages/rankwise-gpu.tar.gz]`.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../checks/repository.js";
import { PACKAGES } from "../pack/packages.js";
import { stagePackage } from "../pack/stage.js";

const NAME = "rankwise-gpu";
const LIMIT_MIB = 60;
const BUNDLED = ["store", "core", "gloo-tcp", "nccl", "autograd"];

/** These files keep their paths, so that their imports of each other hold. */
const SOURCES = [
  "packages/autograd/test/checks.js",
  "packages/autograd/test/gradients",
  "packages/nccl/test/profile.js",
  "packages/nccl/test/ranks/backend.js",
  "packages/nccl/test/ranks/conformance.js",
  "tools/bench/statistics.js",
  "tools/gpu/host",
  "tools/narrow.js",
];

const RUN = `#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
exec "$here/bin/node" "$here/tools/gpu/host/main.js" "$@"
`;

/** @type {(folder: string) => void} */
function layOut(folder) {
  for (const source of PACKAGES.filter(({ name }) => BUNDLED.includes(name))) {
    stagePackage(source, join(folder, "node_modules", source.manifest.name));
  }
  for (const path of SOURCES) cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  cpSync(process.execPath, join(folder, "bin", "node"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  writeFileSync(join(folder, "run"), RUN, { mode: 0o755 });
}

const { out = join(ROOT, "dist-packages", `${NAME}.tar.gz`) } = parseArgs({
  options: { out: { type: "string" } },
}).values;

if (process.platform !== "linux" || Reflect.get(process.config.variables, "node_shared")) {
  console.error(
    "The bundle holds the Node that makes it, so use Linux and a Node from nodejs.org.",
  );
  process.exit(1);
}

const stage = mkdtempSync(join(tmpdir(), `${NAME}-`));
try {
  layOut(join(stage, NAME));
  mkdirSync(dirname(out), { recursive: true });
  const flags = ["--owner=0", "--group=0", "--use-compress-program=gzip -3"];
  execFileSync("tar", [...flags, "-cf", resolve(out), "-C", stage, NAME], { stdio: "inherit" });
} finally {
  rmSync(stage, { recursive: true });
}

const mib = statSync(out).size / 2 ** 20;
console.log(`${out}: ${mib.toFixed(1)} MiB. On the GPU host, unpack it and run ${NAME}/run`);
if (mib >= LIMIT_MIB) {
  console.error(`It should be under ${LIMIT_MIB} MiB.`);
  process.exitCode = 1;
}
