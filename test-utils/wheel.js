// Builds the wheel rankwise-torch and installs it, for whatever runs PyTorch on Rankwise.
import { execFile } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { cachedBuild, filesIn } from "./native-cache.js";
import { outsideProgram } from "./outside/index.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const BUILDER = join(ROOT, "tools/pack/wheel.js");

/** @type {(folder: string) => string[]} */
const treeOf = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .toSorted()
    .map((path) => join(ROOT, folder, path));

/** @type {() => string[]} */
const sources = () =>
  [
    BUILDER,
    join(ROOT, "tools/pack/targets.js"),
    join(ROOT, "packages/gloo-tcp/CMakeLists.txt"),
    ...treeOf("packages/gloo-tcp/native"),
    ...filesIn(join(ROOT, "packages/pytorch")),
    ...treeOf("packages/pytorch/src"),
  ].filter((path) => statSync(path).isFile() && !path.endsWith(".pyc"));

/** @type {(folder: string) => string} */
const wheelIn = (folder) => filesIn(folder).find((path) => path.endsWith(".whl")) ?? "";

/**
 * With `env`, any Python finds the package, and `rankwise run` starts `python`.
 * @returns {Promise<{ wheel: string, python: string, env: Record<string, string> }>}
 */
export async function installedWheel() {
  const python = outsideProgram("python", "pytorch");
  const folder = await cachedBuild("wheel", sources(), async (draft) => {
    await promisify(execFile)(process.execPath, [BUILDER, "--out", draft]);
    const install = ["install", "--no-index", "--target", join(draft, "site"), wheelIn(draft)];
    // With no PATH, it can find no compiler and no Node.
    await promisify(execFile)(python, ["-m", "pip", ...install], { env: { PATH: "" } });
  });
  const env = { PYTHONPATH: join(folder, "site"), PYTHON_EXEC: python };
  return { wheel: wheelIn(folder), python, env };
}
