// Brings the workspace up to date: the pinned pnpm, the dependencies and the build.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Failure, step } from "./processes.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BINS = join(ROOT, "node_modules", ".bin");
/** What the last install was made from. It lives and dies with what was installed. */
const RECEIPT = join(ROOT, "node_modules", ".bootstrap.json");

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function fingerprintDependencies() {
  const packages = readdirSync(join(ROOT, "packages")).map((name) => join("packages", name));
  const manifests = [".", "examples", "test-utils", "tools", ...packages].map((dir) =>
    join(dir, "package.json"),
  );
  const hash = createHash("sha256").update(`${ROOT} ${process.platform} ${process.arch}`);
  for (const file of ["pnpm-lock.yaml", "pnpm-workspace.yaml", ...manifests]) {
    if (existsSync(join(ROOT, file))) hash.update(readFileSync(join(ROOT, file)));
  }
  return hash.digest("hex");
}

function readReceipt(fingerprint) {
  try {
    const receipt = readJson(RECEIPT);
    const isCurrent = receipt.fingerprint === fingerprint;
    return isCurrent && existsSync(join(receipt.pnpmFolder, "pnpm")) ? receipt : undefined;
  } catch {
    return undefined;
  }
}

/** Has npx fetch pnpm, and gives the folder that it put on PATH, since npx is slow to go through. */
async function fetchPnpm() {
  const { packageManager } = readJson(join(ROOT, "package.json"));
  const npx = ["npx", "--yes", "--package", packageManager, "--", process.execPath];
  // Outside the workspace, whose node_modules npm would otherwise try to make sense of.
  const path = await step(`Fetching ${packageManager}`, [...npx, "-p", "process.env.PATH"], {
    cwd: tmpdir(),
  });
  const folders = path.trim().split(delimiter);
  const folder = folders.find((candidate) => existsSync(join(candidate, "pnpm")));
  if (!folder) throw new Failure(`npx did not provide ${packageManager}.`);
  return folder;
}

/** Installs and builds whatever is out of date, and gives the environment to run commands in. */
export async function prepareWorkspace() {
  const fingerprint = fingerprintDependencies();
  const receipt = readReceipt(fingerprint);
  const pnpmFolder = receipt?.pnpmFolder ?? (await fetchPnpm());
  const env = {
    ...process.env,
    PATH: [BINS, pnpmFolder, process.env.PATH].join(delimiter),
    TURBO_TELEMETRY_DISABLED: "1",
  };

  if (!receipt) {
    const flags = ["--frozen-lockfile", "--prod=false", "--config.confirm-modules-purge=false"];
    await step("Installing dependencies", ["pnpm", "install", ...flags], { cwd: ROOT, env });
    writeFileSync(RECEIPT, JSON.stringify({ fingerprint, pnpmFolder }));
  }
  await step("Building", ["turbo", "run", "build", "build:native"], {
    cwd: ROOT,
    env: { CMAKE_BUILD_PARALLEL_LEVEL: `${availableParallelism()}`, ...env },
  });
  return env;
}
