// Checks the borders of the C++: only rankwise.h leads into the engine, which knows nothing of Node,
// and an addon shows Node alone.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";

/** @import { Check } from "./report.js" */

const NATIVE = "packages/gloo-tcp/native/";
const CLIENTS = [`${NATIVE}node/`, "packages/nccl/native/"];
const PUBLIC = [`${NATIVE}include/rankwise.h`, `${NATIVE}ops.def`];
const NODE_HEADER = /^(napi|node_api|js_native_api|node|uv|v8)([_-][\w.-]*)?\.h$/;
export const ENTRY_POINTS = ["napi_register_module_v1", "node_api_module_get_api_version_v1"];

/** @type {(path: string) => boolean} */
const isClient = (path) => CLIENTS.some((folder) => path.startsWith(folder));

/** @type {Check} */
export function checkEngine(repository) {
  const sources = repository.files.filter((path) => path.startsWith(NATIVE) || isClient(path));
  if (sources.every(isClient)) return [`${NATIVE} has no engine to check`];
  return sources.flatMap((path) => {
    /** @type {(header: string) => boolean} */
    const crosses = (header) => {
      const target = [posix.dirname(path), NATIVE]
        .map((folder) => posix.join(folder, header))
        .find((candidate) => sources.includes(candidate));
      if (!target) return !isClient(path) && NODE_HEADER.test(posix.basename(header));
      return isClient(target) !== isClient(path) && !PUBLIC.includes(target);
    };
    return Array.from(repository.read(path).matchAll(/^\s*#\s*include\s*[<"](.+?)[>"]/gm))
      .map(([, header = ""]) => header)
      .filter(crosses)
      .map((header) => `${path}: ${header} is on the other side of rankwise.h`);
  });
}

/** @type {(addon: string) => string[]} */
function exportedSymbols(addon) {
  const isMac = process.platform === "darwin";
  const flags = isMac ? ["-gU"] : ["--dynamic", "--defined-only"];
  const lines = execFileSync("nm", [...flags, addon], { encoding: "utf8" }).match(/\S+$/gm) ?? [];
  return lines.map((symbol) => (isMac ? symbol.slice(1) : symbol));
}

/** @type {Check} */
export const checkAddons = (repository) =>
  repository
    .packages()
    .filter(({ manifest }) => manifest.scripts?.["build:native"])
    .flatMap(({ folder }) => {
      const output = `${folder}/build/Release`;
      const absolute = join(repository.root, output);
      const built = existsSync(absolute) ? readdirSync(absolute) : [];
      const addons = built.filter((name) => name.endsWith(".node"));
      if (addons.length === 0) return `${output} has no addon to check`;
      return addons.flatMap((name) =>
        exportedSymbols(join(absolute, name))
          .filter((symbol) => !ENTRY_POINTS.includes(symbol))
          .map((symbol) => `${output}/${name} exports ${symbol}`),
      );
    });
