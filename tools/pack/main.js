// Writes a tarball for each package: `main.js [--out dist-packages] [--prebuilds FOLDER]`.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGES, TARBALLS } from "./packages.js";
import { stagePackage } from "./stage.js";

const { out = TARBALLS, prebuilds } = parseArgs({
  options: { out: { type: "string" }, prebuilds: { type: "string" } },
}).values;

mkdirSync(out, { recursive: true });
for (const name of readdirSync(out)) {
  if (/^rankwise-.+\.tgz$/.test(name)) rmSync(join(out, name));
}

const stage = mkdtempSync(join(tmpdir(), "rankwise-pack-"));
try {
  for (const source of PACKAGES) stagePackage(source, join(stage, source.name), prebuilds);
  const folders = PACKAGES.map(({ name }) => join(stage, name));
  const flags = ["--loglevel=warn", "--pack-destination", out];
  execFileSync("npm", ["pack", ...flags, ...folders], { stdio: "inherit" });
} finally {
  rmSync(stage, { recursive: true });
}
