// Starts Node and PyTorch ranks as the processes of one job.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { freePort } from "rankwise-test-utils/ports";
import { installedWheel } from "rankwise-test-utils/wheel";
import { onTestFinished } from "vitest";

export const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const installed = await installedWheel();
export const LAUNCHER = [
  process.execPath,
  path("../node_modules/@rankwise/launcher/bin/rankwise.js"),
  "run",
];
export const PROGRAMS = {
  n: [process.execPath, path("mixed/rank.js")],
  p: [installed.python, path("mixed/rank.py")],
};

/** Resolves however the process ends. `reports` are the lines of JSON that it printed. */
export function run([program, ...args], variables = {}) {
  const env = { ...process.env, ...installed.env, OMP_NUM_THREADS: "1", ...variables };
  return new Promise((resolve) => {
    const child = execFile(program, args, { env }, (error, stdout, stderr) => {
      const reports = (stdout.match(/\{.*\}$/gm) ?? []).map((line) => JSON.parse(line));
      resolve({ status: error?.signal ?? error?.code ?? 0, stdout, stderr, reports });
    });
    onTestFinished(() => void child.kill());
  });
}

/** `languages` has a letter for each rank. They get plain variables, and `hosts` if given. */
export async function runRanks(languages, scenario, { hosts, env } = {}) {
  const place = {
    MASTER_ADDR: hosts?.[0].address ?? "127.0.0.1",
    MASTER_PORT: `${await freePort()}`,
  };
  return Promise.all(
    languages.split("").map((language, rank) => {
      const command = [...PROGRAMS[language], scenario];
      const variables = { ...place, RANK: `${rank}`, WORLD_SIZE: `${languages.length}`, ...env };
      return run(hosts ? hosts[rank].command(command) : command, variables);
    }),
  );
}
