// Lays a built package out as it is published.
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { ROOT } from "../checks/repository.js";
import { writePrebuilt } from "./addons.js";
import { PACKAGES } from "./packages.js";

const ADDON_SCRIPTS = {
  install: "node build-addon.js --if-needed",
  "build:native": "node build-addon.js",
};

/** Another package's headers that an addon includes. A symlink would not survive an install from git. */
const BORROWED_HEADERS = { nccl: ["packages/gloo-tcp/native/binding/held_memory.h"] };

const versionOf = (name) =>
  PACKAGES.find(({ manifest }) => manifest.name === name).manifest.version;

function publishedManifest({ name, manifest, hasAddon }) {
  const { scripts: _scripts, devDependencies: _dev, files: _files, ...published } = manifest;
  if (hasAddon) published.scripts = ADDON_SCRIPTS;
  published.dependencies &&= Object.fromEntries(
    Object.entries(published.dependencies).map(([dependency, range]) => [
      dependency,
      range === "workspace:^" ? `^${versionOf(dependency)}` : range,
    ]),
  );
  // The registry resolves the README's links against it.
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY } = process.env;
  if (GITHUB_REPOSITORY) {
    const url = `git+${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}.git`;
    published.repository = { type: "git", url, directory: `packages/${name}` };
  }
  return published;
}

/** The compiler leaves behind what it made of a source file that has since gone. */
function isLeftOver(folder, path) {
  const [, stem] = /^dist\/(.+?)\.(js|d\.ts)$/.exec(relative(folder, path)) ?? [];
  return stem !== undefined && !existsSync(join(folder, "src", `${stem}.ts`));
}

/** `prebuilds` is a folder of every platform's addons. Without it, the package gets this one's. */
export function stagePackage(source, target, prebuilds) {
  const { name, folder, manifest, hasAddon } = source;
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, "package.json"), JSON.stringify(publishedManifest(source), null, 2));
  cpSync(join(ROOT, "LICENSE"), join(target, "LICENSE"));
  const filter = (path) => !isLeftOver(folder, path);
  const pages = readdirSync(folder).filter((file) => file.endsWith(".md"));
  for (const entry of [...manifest.files, ...pages]) {
    cpSync(join(folder, entry), join(target, entry), { recursive: true, filter });
  }
  if (!hasAddon) return;
  for (const header of BORROWED_HEADERS[name] ?? []) {
    cpSync(join(ROOT, header), join(target, "native", basename(header)));
  }
  cpSync(new URL("build-addon.js", import.meta.url), join(target, "build-addon.js"));
  if (prebuilds) cpSync(join(prebuilds, name), join(target, "prebuilds"), { recursive: true });
  else writePrebuilt(source, join(target, "prebuilds"));
}
