// Runs the k-means example through the launcher.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { LAUNCHER } from "../../test/node.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export function run(ranks, flags, env = {}) {
  const args = [LAUNCHER, "run", `--nproc-per-node=${ranks}`, path("../main.ts"), ...flags];
  const options = { timeout: 100_000, env: { ...process.env, ...env } };
  return promisify(execFile)(process.execPath, args, options);
}

/** The rounds, the picture and the centroids' digest. */
export const resultIn = ({ stdout }) => /round +1:.*centroids +\w{16}/s.exec(stdout)[0];
