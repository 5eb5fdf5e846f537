// Lays a built package out as it is published: what `pnpm pack` gives, its manual and its addon.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readManifest, workspaceProgram } from "../checks/repository.js";
import { HOST_PLATFORM, writeStripped } from "./addons.js";
import { addManual } from "./manual.js";

/** @import { Source } from "./packages.js" */

const ADDON_SCRIPTS = {
  install: "node build-addon.js --if-needed",
  "build:native": "node build-addon.js",
};

/** @type {(source: Source, target: string) => void} */
function rewriteManifest({ hasAddon }, target) {
  const { scripts: _scripts, devDependencies: _dev, files: _files, ...kept } = readManifest(target);
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY } = process.env;
  const url = `git+${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}.git`;
  const published = {
    ...kept,
    ...(hasAddon && { scripts: ADDON_SCRIPTS }),
    // The registry resolves the README's links against it, and with no `directory` finds docs/ there.
    ...(GITHUB_REPOSITORY && { repository: { type: "git", url } }),
  };
  writeFileSync(join(target, "package.json"), JSON.stringify(published, null, 2));
}

/**
 * `prebuilds` is a folder of every platform's addons. Without it, the package gets the workspace's
 * own, which needs this machine's C library or a newer one.
 * @type {(source: Source, target: string, prebuilds?: string) => void}
 */
export function stagePackage(source, target, prebuilds) {
  const { name, folder, hasAddon } = source;
  const tarball = join(target, "package.tgz");
  mkdirSync(target, { recursive: true });
  execFileSync(workspaceProgram("pnpm"), ["pack", "--out", tarball], { cwd: folder });
  execFileSync("tar", ["-xzf", tarball, "--strip-components=1", "-C", target]);
  rmSync(tarball);
  rewriteManifest(source, target);
  addManual(name, target);
  if (!hasAddon) return;
  cpSync(new URL("build-addon.js", import.meta.url), join(target, "build-addon.js"));
  if (prebuilds) cpSync(join(prebuilds, name), join(target, "prebuilds"), { recursive: true });
  else writeStripped(join(folder, "build"), join(target, "prebuilds", HOST_PLATFORM));
}
