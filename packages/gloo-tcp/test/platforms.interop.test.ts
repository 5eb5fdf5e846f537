// The one addon on the newest Node, Bun and Deno, each running the launcher's ranks.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

test.each([
  ["Node.js", "conform.js", "node", "node-newest", []],
  ["Node.js", "smoke.js", "node", "node-newest", []],
  ["Bun", "smoke.js", "bun", "bun", ["--no-install"]],
  [
    "Deno",
    "smoke.js",
    "deno",
    "deno",
    ["run", "--allow-all", "--no-config", "--node-modules-dir=manual"],
  ],
])("%s runs %s", async (name, script, program, environment, flags) => {
  const launch = [path("../../launcher/bin/rankwise.js"), "run", "--nproc-per-node", "2"];
  const command = [outsideProgram(program, environment), ...flags, path(`platforms/${script}`)];
  const env = { ...process.env, DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1" };
  const options = { env, timeout: 100_000 };
  const { stdout } = await promisify(execFile)(process.execPath, [...launch, ...command], options);
  expect(stdout.match(new RegExp(`passed on ${name}/`, "g"))).toHaveLength(2);
});
