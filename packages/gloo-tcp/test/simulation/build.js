// Builds the simulation, or whatever of it is out of date.
import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

export const FOLDER = join(import.meta.dirname, "build");

const run = promisify(execFile);
const require = createRequire(import.meta.url);

export async function build(...targets) {
  const headers = [
    require("node-api-headers").include_dir,
    dirname(require.resolve("node-addon-api")),
  ];
  const source = import.meta.dirname;
  await run("cmake", ["-S", source, "-B", FOLDER, `-DNODE_API_HEADERS=${headers.join(";")}`]);
  await run("cmake", ["--build", FOLDER, "--parallel", "2", "--target", ...targets]);
}
