// Makes dist/, which is what installing the repository itself gives: all the packages as they are
// published, in a node_modules of their own, behind the imports `rankwise/core` and so on.
import { cpSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, readManifest } from "../checks/repository.js";
import { ENTRY_POINTS, PACKAGES } from "./packages.js";
import { stagePackage } from "./stage.js";

const DIST = join(ROOT, "dist");
const MODULES = join(DIST, "node_modules");

/** @type {(name: string, dependent: string) => void} */
function copyDependency(name, dependent) {
  const folder = realpathSync(join(dependent, "node_modules", name));
  if (Object.keys(readManifest(folder).dependencies ?? {}).length > 0) {
    throw new Error(`${name} has dependencies of its own, which the bundle would lack.`);
  }
  cpSync(folder, join(MODULES, name), { recursive: true });
}

rmSync(DIST, { recursive: true, force: true });
for (const source of PACKAGES) {
  stagePackage(source, join(MODULES, source.manifest.name));
  for (const name of Object.keys(source.manifest.dependencies ?? {})) {
    if (!name.startsWith("@rankwise/")) copyDependency(name, source.folder);
  }
}
for (const { name } of ENTRY_POINTS) {
  mkdirSync(dirname(join(DIST, name)), { recursive: true });
  for (const extension of [".js", ".d.ts"]) {
    writeFileSync(join(DIST, name + extension), `export * from "@rankwise/${name}";\n`);
  }
}
