// The published types, in a project that has neither Node's types nor the DOM's.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "rankwise-test-utils/folder";
import { expect, test } from "vitest";
import { ROOT, workspaceProgram } from "../../checks/repository.js";
import { ENTRY_POINTS } from "../packages.js";

// The adapters' types are as good as those of the frameworks that they import.
const NAMES = ENTRY_POINTS.map(({ name }) => name).filter((name) => !name.startsWith("autograd/"));

// Most get the store's global declarations by importing it. The last two do not import it.
test.each([
  ["all the packages", NAMES],
  ["the launcher alone", ["launcher"]],
  ["the store's runtime alone", ["store/runtime"]],
])("the types of %s need no @types/node", (_, names) => {
  const cwd = folderWith({
    "main.mts": names.map((name) => `import "@rankwise/${name}";`).join(""),
  });
  symlinkSync(join(ROOT, "tools/node_modules"), join(cwd, "node_modules"));
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "es2022", "--types", ""];
  const { status, stdout } = spawnSync(workspaceProgram("tsc"), [...flags, "main.mts"], { cwd });
  expect([String(stdout), status]).toEqual(["", 0]);
});
