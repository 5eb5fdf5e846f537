// Builds the simulation, or whatever of it is out of date.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { PLANTED_BUGS, plant } from "./schedules/planted-bugs.js";

export const FOLDER = join(import.meta.dirname, "build");

const run = promisify(execFile);
const require = createRequire(import.meta.url);

const NATIVE_BUG = PLANTED_BUGS["refusal-proves-death"];
const MUTATED = join(import.meta.dirname, "../..", NATIVE_BUG.file);
const MUTANT = join(FOLDER, "mutant.cc");

/** A file that is written again would be compiled again. */
function update(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}

/** The target is "simulation", "addon" or "mutant", which is the addon with a planted bug. */
export async function build(target) {
  if (target === "mutant") update(MUTANT, plant(NATIVE_BUG, readFileSync(MUTATED, "utf8")));
  else if (!existsSync(MUTANT)) update(MUTANT, "");
  const headers = [
    require("node-api-headers").include_dir,
    dirname(require.resolve("node-addon-api")),
  ];
  const settings = { NODE_API_HEADERS: headers.join(";"), MUTATED, MUTANT };
  const flags = Object.entries(settings).map(([name, value]) => `-D${name}=${value}`);
  await run("cmake", ["-S", import.meta.dirname, "-B", FOLDER, ...flags]);
  await run("cmake", ["--build", FOLDER, "--parallel", "2", "--target", target]);
}
