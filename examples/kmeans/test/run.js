// Runs the k-means example through the launcher.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const launcher = path("../../node_modules/@rankwise/launcher/bin/rankwise.js");

export function run(ranks, flags, env = {}) {
  const args = [launcher, "run", `--nproc-per-node=${ranks}`, path("../main.ts"), ...flags];
  const options = { timeout: 100_000, env: { ...process.env, ...env } };
  return promisify(execFile)(process.execPath, args, options);
}

/** The rounds, the picture and the centroids' digest. */
export const resultIn = ({ stdout }) => /round +1:.*centroids +\w{16}/s.exec(stdout)[0];
