// Runs a script under the launcher, and reads the example's report.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { LAUNCHER } from "../../test/node.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export async function run(flags, script, args = [], env = {}) {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [LAUNCHER, "run", ...flags, path(script), ...args],
    { env: { ...process.env, ...env, COLUMNS: undefined }, timeout: 300_000 },
  );
  const epochs = [...stdout.matchAll(/epoch (\d+)\/\d+ █+ .* loss (\S+)/g)];
  return {
    stdout,
    epochs: epochs.map(([, epoch]) => Number(epoch)),
    losses: epochs.map(([, , loss]) => Number(loss)),
    accuracy: Number(/Test accuracy: ([\d.]+)%/.exec(stdout)[1]),
  };
}
