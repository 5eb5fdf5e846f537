// Publishes the tarballs whose versions the registry lacks: `publish.js [--from FOLDER] [--dry-run]`.
import { execFileSync, spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGES, TARBALLS, tarballName } from "./packages.js";

const { from = TARBALLS, "dry-run": dryRun } = parseArgs({
  options: { from: { type: "string" }, "dry-run": { type: "boolean" } },
}).values;

function isPublished({ name, version }) {
  const view = ["view", "--json", `${name}@${version}`, "version"];
  const { status, stdout, stderr } = spawnSync("npm", view, { encoding: "utf8" });
  if (status === 0) return stdout.includes(`"${version}"`);
  if (stdout.includes('"E404"')) return false;
  throw new Error(`Cannot tell whether ${name}@${version} is published:\n${stderr}`);
}

/** How many packages lie below it. Each goes out after those that it needs. */
function depth({ manifest }) {
  const needs = { ...manifest.dependencies, ...manifest.peerDependencies };
  const below = PACKAGES.filter((other) => other.manifest.name in needs);
  return Math.max(0, ...below.map((other) => 1 + depth(other)));
}

for (const source of PACKAGES.toSorted((a, b) => depth(a) - depth(b))) {
  if (isPublished(source.manifest)) continue;
  const flags = ["--access=public", "--loglevel=warn", ...(dryRun ? ["--dry-run"] : [])];
  const tarball = join(resolve(from), tarballName(source));
  execFileSync("npm", ["publish", ...flags, tarball], { stdio: "inherit" });
}
