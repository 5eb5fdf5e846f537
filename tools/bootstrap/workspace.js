// Brings the workspace up to date: its dependencies, by the pinned pnpm, and its build.
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { step } from "./processes.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** What commands run in: the workspace's own programs come first. */
export const ENV = {
  CMAKE_BUILD_PARALLEL_LEVEL: `${availableParallelism()}`,
  ...process.env,
  PATH: [join(ROOT, "node_modules", ".bin"), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: "1",
};

/** @type {() => Promise<void>} */
export async function install() {
  /** @type {{ packageManager: string }} */
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  // pnpm is among the dependencies, so that only the first install needs npx and the network.
  const isInstalled = existsSync(join(ROOT, "node_modules", ".pnpm", packageManager));
  const pnpm = isInstalled ? ["pnpm"] : ["npx", "--yes", packageManager];
  const flags = ["--frozen-lockfile", "--prod=false", "--config.confirm-modules-purge=false"];
  // Outside the workspace, whose node_modules npx would otherwise try to make sense of.
  const options = { cwd: tmpdir(), env: ENV };
  await step("Installing dependencies", [...pnpm, "--dir", ROOT, "install", ...flags], options);
}

/**
 * Builds the packages in these folders and those that they need, or else all.
 * @type {(folders?: string[]) => Promise<void>}
 */
export function build(folders = []) {
  const filters = folders.map((folder) => `--filter={./${folder}}...`);
  const command = ["turbo", "run", "build", "build:native", ...filters];
  return step("Building", command, { cwd: ROOT, env: ENV });
}
