// The machinery of a release: Changesets, in a copy of the repository, and the workflows.
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { ROOT, Repository, workspaceProgram } from "../../checks/repository.js";
import { outsideProgram } from "rankwise-test-utils/outside";
import { snapshot } from "./user.js";

/** Gives the files that `changeset version` changes for one changeset, with their new text. */
async function dryRun(name, bump) {
  const copy = await snapshot();
  const pending = readdirSync(copy.at(".changeset")).filter((file) => file.endsWith(".md"));
  for (const file of pending) rmSync(copy.at(".changeset", file));
  copy.write(".changeset/change.md", `---\n"@rankwise/${name}": ${bump}\n---\n\nA change.\n`);
  await copy.run([workspaceProgram("changeset"), "version"], { NODE_PATH: `${ROOT}node_modules` });
  const changed = await copy.run(["git", "diff", "--name-only", "--diff-filter=M"]);
  return Object.fromEntries(
    changed.match(/.+/g).map((file) => [file, readFileSync(copy.at(file), "utf8")]),
  );
}

test.each([
  ["gloo-tcp", "patch"],
  ["nccl", "patch"],
  ["core", "minor"],
])("%s has a %s release without the others", async (name, bump) => {
  const [changelog, manifest] = [`packages/${name}/CHANGELOG.md`, `packages/${name}/package.json`];
  const changed = await dryRun(name, bump);
  expect(Object.keys(changed)).toEqual([changelog, manifest]);
  const { version } = JSON.parse(changed[manifest]);
  expect(version).not.toBe(JSON.parse(new Repository().read(manifest)).version);
  expect(changed[changelog]).toMatch(new RegExp(`## ${version}\\n[^]*A change`));
});

test("a minor release of gloo-tcp brings one of nccl, which is built on it", async () => {
  const manifests = Object.keys(await dryRun("gloo-tcp", "minor")).filter((file) =>
    file.endsWith(".json"),
  );
  expect(manifests).toEqual(["packages/gloo-tcp/package.json", "packages/nccl/package.json"]);
});

test("every job of a release waits for CI on its commit", () => {
  const [, jobs] = new Repository().read(".github/workflows/release.yml").split(/^jobs:$/m);
  const [ci, ...others] = jobs.split(/^ {2}(?=\w)/m).slice(1);
  expect(ci).toContain("uses: ./.github/workflows/ci.yml");
  expect(others.length).toBeGreaterThan(0);
  // actionlint refuses a cycle, so jobs that each need another all lead back to that one.
  for (const job of others) expect(job).toMatch(/^ {4}needs: \w+$/m);
  expect(jobs).not.toMatch(/always\(|cancelled\(|failure\(|continue-on-error/);
});

test("the workflows pass actionlint, and run only scripts that exist", () => {
  const repository = new Repository();
  const workflows = repository.matching(/^\.github\/workflows\//);
  expect(workflows.length).toBeGreaterThan(0);
  const actionlint = outsideProgram("actionlint", "actionlint");
  expect(repository.problemsFrom(actionlint, ...workflows)).toEqual([]);

  const { scripts } = JSON.parse(repository.read("package.json"));
  const called = workflows.flatMap(
    (path) => repository.read(path).match(/(?<=npm run )[\w:]+/g) ?? [],
  );
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(called));
});
