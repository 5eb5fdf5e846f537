// Makes a temporary folder that lasts as long as the current test.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/**
 * A folder with these files. Objects are written as JSON, and scripts are made executable.
 * @param {Record<string, string | object>} files
 * @returns {string}
 */
export function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "rankwise-test-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  return root;
}
