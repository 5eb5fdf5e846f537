// Each check passes a good repository, and fails the same one with a fault in it.
import { execFileSync, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkGenerated } from "../generated.js";
import { checkImports } from "../imports.js";
import { checkAddons, checkEngine } from "../native.js";
import { checkBoundaries, checkFormat, checkTask, checkWhitespace } from "../programs.js";
import { runChecks } from "../report.js";
import { ROOT, Repository, readManifest } from "../repository.js";
import { repositoryWith } from "./fixture.js";

const ours = new Repository();
const SOURCE = "packages/core/src/index.ts";
const ENGINE_FILE = "packages/gloo-tcp/native/engine/ring.cc";

const WORKSPACE = {
  "packages/store/package.json": { name: "@rankwise/store", exports: { ".": "./index.js" } },
  "packages/core/package.json": {
    name: "@rankwise/core",
    dependencies: { "@rankwise/store": "*" },
    devDependencies: { vitest: "*" },
  },
};

/** A workspace with our configuration, and one package that has core's scripts. */
function workspaceWith(files) {
  vi.stubEnv("PATH", join(ROOT, "node_modules/.bin") + delimiter + process.env.PATH);
  vi.stubEnv("TURBO_TELEMETRY_DISABLED", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const shared = [
    ".gitignore",
    ".oxlintrc.json",
    "turbo.json",
    "tsconfig.base.json",
    "tsconfig.scripts.json",
  ];
  const { packageManager } = readManifest(ROOT);
  const { lint, typecheck } = readManifest(join(ROOT, "packages/core")).scripts;
  return repositoryWith({
    ...Object.fromEntries(shared.map((path) => [path, ours.read(path)])),
    "package.json": { name: "root", packageManager },
    "pnpm-workspace.yaml": "packages: [packages/*]",
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters: { .: {}, packages/core: {} }",
    "packages/core/package.json": { name: "core", type: "module", scripts: { lint, typecheck } },
    "packages/core/tsconfig.json": tsconfig("base"),
    ...files,
  });
}

const tsconfig = (name) => ({
  extends: `../../tsconfig.${name}.json`,
  compilerOptions: { types: [] },
});

test("types, in TypeScript and in JSDoc, but not in tests", () => {
  const check = (files) => checkTask("typecheck")(workspaceWith(files)).join();
  const first = "export const first = (xs: number[]): number => xs[0]";
  expect(check({ [SOURCE]: `${first} ?? 0;` })).toBe("");
  expect(check({ [SOURCE]: first })).toContain("TS2322");
  const untyped = "export const same = (x) => x;";
  const errors = check({
    "packages/core/tsconfig.json": tsconfig("scripts"),
    "packages/core/script.js": untyped,
    "packages/core/test/helper.js": untyped,
  });
  expect(errors.match(/\w+\.js.*TS7006/g)).toEqual([expect.stringContaining("script.js")]);
});

test("lint, with the rules that need types, and in tests too", () => {
  const check = (files) => checkTask("lint")(workspaceWith(files)).join();
  const task = "export async function task(): Promise<void> {}\n";
  expect(check({ [SOURCE]: `${task}await task();` })).toBe("");
  expect(check({ "packages/core/test/a.ts": `${task}task();` })).toContain("no-floating-promises");
});

test("boundaries, which keep a test from another folder's files", () => {
  const check = (text) =>
    checkBoundaries(workspaceWith({ "shared.js": "", "packages/core/test/a.js": text })).join();
  expect(check('import "vitest";')).toBe("");
  expect(check('import "../../../shared.js";')).toContain("leaves the package");
});

test("format, which can also rewrite", () => {
  const repository = repositoryWith({ "a.js": "let  a=1\n" });
  expect(checkFormat(repository).join()).toContain("a.js");
  expect(checkFormat(repository, { write: true })).toEqual([]);
  expect(repository.read("a.js")).toBe("let a = 1;\n");
  expect(checkFormat(repository)).toEqual([]);
});

test("whitespace, except in binary and ignored files", () => {
  const repository = repositoryWith({
    ".gitignore": "ignored\n",
    ignored: "a \n",
    binary: "\0 \n",
    "notes.txt": "clean\nspace \ntab\t\n",
  });
  execFileSync("git", ["add", "--all"], { cwd: repository.root });
  expect(
    checkWhitespace(repository)
      .join()
      .match(/^\S+:\d+/gm),
  ).toEqual(["notes.txt:2", "notes.txt:3"]);
});

describe("imports", () => {
  const check = (files) => checkImports(repositoryWith({ ...WORKSPACE, ...files }));

  test("allows the arrows, Node, a package's own source, and the doctor's look-ups", () => {
    const problems = check({
      [SOURCE]: 'import "@rankwise/store"; import "node:fs"; import "./a.js"; // import "left-pad"',
      "packages/core/test/a.test.ts": 'import "@rankwise/gloo-tcp";',
      "packages/launcher/package.json": {},
      "packages/launcher/src/doctor/backends.ts": 'probe("@rankwise/nccl");',
    });
    expect(problems).toEqual([]);
  });

  test.each([
    ['import { a } from "@rankwise/gloo-tcp";', "arrows"],
    ['import type { A } from "@rankwise/launcher";', "arrows"],
    ['export * from "@rankwise/nccl";', "arrows"],
    ['export { a } from "@rankwise/nccl";', "arrows"],
    ["await import(`@rankwise/nccl`);", "arrows"],
    ['type A = import("@rankwise/nccl").A;', "arrows"],
    ['createRequire(import.meta.url)("@rankwise/nccl");', "arrows"],
    ['import "@rankwise/store/dist/table.js";', "not among the exports"],
    ['import "../../store/src/table.js";', "outside packages/core/src"],
    ['import "vitest";', "not a dependency"],
  ])("refuses %s", (text, fault) => {
    expect(check({ [SOURCE]: text })).toEqual([expect.stringContaining(fault)]);
  });

  test("refuses a dependency against the arrows, and a package without any", () => {
    const problems = check({
      "packages/launcher/package.json": { peerDependencies: { "@rankwise/core": "*" } },
      "packages/new/package.json": {},
    });
    expect(problems).toEqual([
      expect.stringContaining('launcher/package.json: "@rankwise/core" goes against'),
      expect.stringContaining("packages/new: add its arrows"),
    ]);
  });
});

describe("engine", () => {
  const check = (text) =>
    checkEngine(
      repositoryWith({
        [ENGINE_FILE]: text,
        "packages/gloo-tcp/native/engine/ring.h": "",
        "packages/gloo-tcp/native/node/values.h": "#include <napi.h>\n",
      }),
    );

  test("allows its own headers and the system's, but not an empty folder", () => {
    expect(check('#include <vector>\n#include "ring.h"\n#include "engine/ring.h"\n')).toEqual([]);
    expect(checkEngine(repositoryWith({}))).toHaveLength(1);
  });

  test.each(["<napi.h>", "<node/node_api.h>", "<uv.h>", '"../node/values.h"', '"node/values.h"'])(
    "refuses %s",
    (header) => expect(check(`#include ${header}\n`)).toHaveLength(1),
  );

  test.each(["gloo-tcp/native/node", "nccl/native"])("%s gets rankwise.h alone", (folder) => {
    const checkClient = (header) =>
      checkEngine(
        repositoryWith({
          "packages/gloo-tcp/native/engine/ring.h": "",
          "packages/gloo-tcp/native/include/rankwise.h": "",
          [`packages/${folder}/addon.cc`]: `#include "${header}"\n`,
        }),
      );
    expect(checkClient("include/rankwise.h")).toEqual([]);
    expect(checkClient("engine/ring.h")).toHaveLength(1);
  });
});

test("generated", () => {
  const table = "packages/gloo-tcp/native/ops.def";
  const output = "packages/gloo-tcp/src/ops.generated.ts";
  const row = (name) => `RANKWISE_OP(${name.toUpperCase()}, k${name}, "${name}")\n`;
  const python = "packages/pytorch/src/rankwise_torch/_ops.py";
  const repository = repositoryWith({
    [table]: row("sum") + row("max"),
    [output]: "",
    [python]: "",
  });
  expect(checkGenerated(repository)).toHaveLength(2);
  expect(checkGenerated(repository, { write: true })).toEqual([]);
  expect(repository.read(output)).toMatch(/case "max":\s+return 1;/);
  expect(repository.read(python)).toContain("MAX = 1");
});

test("addons", () => {
  const repository = repositoryWith({
    "packages/a/package.json": { scripts: { "build:native": "cmake-js" } },
    "packages/a/build/Release/.keep": "",
  });
  const build = (input) => {
    const flags = ["-shared", "-x", "c++", "-", "-o", "packages/a/build/Release/a.node"];
    execFileSync("c++", flags, { cwd: repository.root, input });
    return checkAddons(repository);
  };
  const entry = 'extern "C" void napi_register_module_v1() {}\n';
  expect(checkAddons(repository)).toEqual(["packages/a/build/Release has no addon to check"]);
  expect(build(entry)).toEqual([]);
  expect(build(`${entry}extern "C" void leak() {}`)).toEqual([
    "packages/a/build/Release/a.node exports leak",
  ]);
});

test("a check that finds a problem, or throws, fails the run without hiding the others", () => {
  const log = vi.spyOn(console, "log").mockReturnValue();
  const fine = vi.fn(() => []);
  expect(runChecks({ fine })).toBe(true);
  expect(runChecks({ faulty: () => ["a problem"], fine })).toBe(false);
  expect(runChecks({ broken: () => expect.fail("no program"), fine })).toBe(false);
  expect(fine).toHaveBeenCalledTimes(3);
  log.mockRestore();
});

test("a misspelt name is not a pass", () => {
  const main = join(ROOT, "tools/checks/main.js");
  expect(spawnSync(process.execPath, [main, "lynt"]).status).toBe(2);
});
