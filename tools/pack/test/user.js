// What a user has and does: an empty project outside the checkout, and commands run in it.
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect } from "vitest";
import { ROOT, Repository } from "../../checks/repository.js";
import { codeBlocks } from "../../docs/markdown.js";
import { PACKAGES } from "../packages.js";

const folders = [];
afterAll(() => folders.forEach((path) => rmSync(path, { recursive: true, force: true })));

/** What running under the workspace's scripts adds to the environment, which a user would not have. */
const USER_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config)|NODE_PATH$)/.test(name)),
  ),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  npm_config_prefer_offline: "true",
};

export class Folder {
  path = mkdtempSync(join(tmpdir(), "rankwise-user-"));

  constructor(files = { "package.json": '{ "type": "module" }' }) {
    folders.push(this.path);
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  at(...names) {
    return join(this.path, ...names);
  }

  write(name, text) {
    writeFileSync(this.at(name), text);
  }

  /** Gives all that the program printed, and rejects with that if it fails. */
  async run([program, ...args], env = {}) {
    const options = { cwd: this.path, env: { ...USER_ENV, ...env }, maxBuffer: Infinity };
    const { stdout, stderr } = await promisify(execFile)(program, args, options).catch((error) => {
      throw new Error(error.message + error.stdout);
    });
    return stdout + stderr;
  }

  evaluate(source, env) {
    return this.run([process.execPath, "--input-type=module", "-e", source], env);
  }
}

/** Runs `npm run pack`'s script, and gives a function from a package's name to its tarball. */
export async function pack(...flags) {
  const out = new Folder({});
  await out.run([process.execPath, join(ROOT, "tools/pack/main.js"), "--out", out.path, ...flags]);
  const versionOf = (name) => PACKAGES.find((source) => source.name === name).manifest.version;
  return (name) => out.at(`rankwise-${name}-${versionOf(name)}.tgz`);
}

export async function projectWith(tarballs) {
  const project = new Folder();
  await project.run(["npm", "install", "--ignore-scripts", ...tarballs]);
  return project;
}

/** A new repository, whose one commit is the working tree. */
export async function snapshot() {
  const copy = new Folder({});
  for (const file of new Repository().files) cpSync(join(ROOT, file), copy.at(file));
  await copy.run(["git", "init", "--quiet", "--initial-branch=main"]);
  await copy.run(["git", "add", "--all"]);
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  await copy.run(["git", ...author, "commit", "--quiet", "--no-gpg-sign", "--message=snapshot"]);
  return copy;
}

/** The README's first example averages rank + 1. `prefix` stands for the packages' scope. */
export async function checkReadmeExample(project, prefix = "@rankwise/") {
  const [{ code }] = codeBlocks(new Repository().read("README.md"));
  const report = "console.log(`average ${x[0]}`);\n";
  project.write("main.js", code.replaceAll("@rankwise/", prefix) + report);
  const job = [project.at("node_modules/.bin/rankwise"), "run", "--nproc-per-node", "3", "main.js"];
  expect((await project.run(job)).match(/average 2$/gm)).toHaveLength(3);
  expect(await project.run([process.execPath, "main.js"])).toMatch(/^average 1$/m);
}
