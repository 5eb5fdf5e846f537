// Makes small throwaway repositories for the tests of the tools.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { Repository } from "../repository.js";

/** A folder with these files. Objects are written as JSON, and scripts are made executable. */
export function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "rankwise-tools-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  return root;
}

export function repositoryWith(files) {
  const root = folderWith(files);
  execFileSync("git", ["init", "--quiet", root]);
  return new Repository(root);
}
