// The workspace's packages. It does without git, because npm may fetch the repository as an archive.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../checks/repository.js";

export const TARBALLS = join(ROOT, "dist-packages");

export const readManifest = (folder) =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

export const PACKAGES = readdirSync(join(ROOT, "packages")).map((name) => {
  const folder = join(ROOT, "packages", name);
  const manifest = readManifest(folder);
  return { name, folder, manifest, hasAddon: "build:native" in manifest.scripts };
});

/** Every import that the packages offer, such as `core/testing`, with the file of its types. */
export const ENTRY_POINTS = PACKAGES.flatMap(({ name, folder, manifest }) =>
  Object.entries(manifest.exports).map(([subpath, { types }]) => ({
    name: join(name, subpath),
    folder,
    types: join(folder, types),
  })),
);

export const tarballName = ({ name, manifest }) => `rankwise-${name}-${manifest.version}.tgz`;
