// Lists a repository's files and packages, and runs programs in it.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * What the tools read of a package.json.
 * @typedef {object} Manifest
 * @property {string} name
 * @property {string} version
 * @property {boolean} [private]
 * @property {string[]} [files]
 * @property {Record<string, { types: string }>} [exports]
 * @property {Record<string, string>} [scripts]
 * @property {Record<string, string>} [dependencies]
 * @property {Record<string, string>} [devDependencies]
 * @property {Record<string, string>} [optionalDependencies]
 * @property {Record<string, string>} [peerDependencies]
 */

/** @typedef {{ name: string, folder: string, manifest: Manifest }} Package */

/** @typedef {{ name: string, folder: string, types: string }} EntryPoint */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** @type {(name: string) => string} */
export const workspaceProgram = (name) => join(ROOT, "node_modules", ".bin", name);

/** @type {(folder: string) => Manifest} */
export const readManifest = (folder) =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/**
 * The packages published to npm. It does without git, because npm may fetch the repository as an archive.
 * @type {(root: string) => Package[]}
 */
export const packagesIn = (root) =>
  readdirSync(join(root, "packages"))
    .map((name) => ({ name, folder: `packages/${name}` }))
    .filter(({ folder }) => existsSync(join(root, folder, "package.json")))
    .map((place) => ({ ...place, manifest: readManifest(join(root, place.folder)) }))
    .filter(({ manifest }) => !manifest.private);

/**
 * Every import that the packages offer, such as `core/testing`, with the absolute path of its types.
 * @type {(root: string) => EntryPoint[]}
 */
export const entryPointsIn = (root) =>
  packagesIn(root).flatMap(({ name, folder, manifest }) =>
    Object.entries(manifest.exports ?? {}).map(([subpath, { types }]) => ({
      name: posix.join(name, subpath),
      folder,
      types: join(root, folder, types),
    })),
  );

export class Repository {
  /**
   * Every file that git does not ignore, committed or not, relative to `root`.
   * @type {string[]}
   */
  files;

  /** @param {string} [root] */
  constructor(root = ROOT) {
    this.root = root;
    const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    const paths = execFileSync("git", list, { cwd: root, encoding: "utf8" }).split("\0");
    this.files = paths.filter((path) => path && existsSync(join(root, path)));
  }

  /** @type {(pattern: RegExp) => string[]} */
  matching(pattern) {
    return this.files.filter((path) => pattern.test(path));
  }

  /** @type {(path: string) => string} */
  read(path) {
    return readFileSync(join(this.root, path), "utf8");
  }

  /** @type {() => Package[]} */
  packages() {
    return packagesIn(this.root);
  }

  /**
   * Runs a program, and gives what it printed as the one problem if it failed.
   * @type {(program: string, ...args: string[]) => string[]}
   */
  problemsFrom(program, ...args) {
    const { status, error, stdout, stderr } = spawnSync(program, args, {
      cwd: this.root,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    if (error) throw error;
    return status === 0 ? [] : [`${stdout}${stderr}`.trim() || `${program} failed`];
  }
}
