// Lists a repository's files and packages, and runs programs in it.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const workspaceProgram = (name) => join(ROOT, "node_modules", ".bin", name);

export class Repository {
  /** Every file that git does not ignore, committed or not, relative to `root`. */
  files;

  constructor(root = ROOT) {
    this.root = root;
    const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    const paths = execFileSync("git", list, { cwd: root, encoding: "utf8" }).split("\0");
    this.files = paths.filter((path) => path && existsSync(join(root, path)));
  }

  matching(pattern) {
    return this.files.filter((path) => pattern.test(path));
  }

  read(path) {
    return readFileSync(join(this.root, path), "utf8");
  }

  packages() {
    return this.matching(/^packages\/[^/]+\/package\.json$/).map((path) => {
      const name = path.split("/")[1];
      return { name, folder: `packages/${name}`, manifest: JSON.parse(this.read(path)) };
    });
  }

  /** Runs a program, and gives what it printed as the one problem if it failed. */
  problemsFrom(program, ...args) {
    const options = { cwd: this.root, encoding: "utf8", maxBuffer: Infinity };
    const { status, error, stdout, stderr } = spawnSync(program, args, options);
    if (error) throw error;
    return status === 0 ? [] : [`${stdout}${stderr}`.trim() || `${program} failed`];
  }
}
