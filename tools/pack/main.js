// Writes a tarball for each package, or publishes the versions that the registry lacks:
// `main.js [--prebuilds FOLDER] [--out dist-packages | --publish [--dry-run]]`.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT, workspaceProgram } from "../checks/repository.js";
import { checkFloor } from "./floors.js";
import { PACKAGES } from "./packages.js";
import { stagePackage } from "./stage.js";

/** With linking, pnpm sees which needs which in plain version ranges, and publishes in that order. */
const WORKSPACE = 'packages: ["*"]\nlinkWorkspacePackages: true\n';

const { values: flags } = parseArgs({
  options: {
    out: { type: "string", default: join(ROOT, "dist-packages") },
    prebuilds: { type: "string" },
    publish: { type: "boolean" },
    "dry-run": { type: "boolean" },
  },
});

if (flags.prebuilds) {
  for (const path of readdirSync(flags.prebuilds, { recursive: true, encoding: "utf8" })) {
    if (path.endsWith(".node")) checkFloor(join(flags.prebuilds, path));
  }
}

const stage = mkdtempSync(join(tmpdir(), "rankwise-pack-"));

/** @type {(...args: string[]) => void} */
const pnpm = (...args) =>
  void execFileSync(workspaceProgram("pnpm"), ["-r", ...args], { cwd: stage, stdio: "inherit" });

try {
  writeFileSync(join(stage, "pnpm-workspace.yaml"), WORKSPACE);
  for (const source of PACKAGES) stagePackage(source, join(stage, source.name), flags.prebuilds);
  if (flags.publish) {
    pnpm(
      "publish",
      "--access=public",
      "--no-git-checks",
      ...(flags["dry-run"] ? ["--dry-run"] : []),
    );
  } else {
    mkdirSync(flags.out, { recursive: true });
    for (const name of readdirSync(flags.out)) {
      if (/^rankwise-.+\.tgz$/.test(name)) rmSync(join(flags.out, name));
    }
    pnpm("pack", "--pack-destination", resolve(flags.out));
  }
} finally {
  rmSync(stage, { recursive: true });
}
