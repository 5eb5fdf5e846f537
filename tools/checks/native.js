// Checks the borders of the C++: the engine knows nothing of Node, and an addon shows Node alone.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";

const NATIVE = "packages/gloo-tcp/native/";
const ENGINE = `${NATIVE}engine/`;
const NODE_HEADER = /^(napi|node_api|js_native_api|node|uv|v8)([_-][\w.-]*)?\.h$/;
const ENTRY_POINTS = ["napi_register_module_v1", "node_api_module_get_api_version_v1"];

export function checkEngine(repository) {
  const engine = repository.files.filter((path) => path.startsWith(ENGINE));
  if (engine.length === 0) return [`${ENGINE} has no files to check`];
  // A header of the binding would bring Node-API in behind it.
  const isBindings = (path) =>
    !path.startsWith(ENGINE) && path !== `${NATIVE}ops.def` && repository.files.includes(path);
  return engine.flatMap((path) =>
    [...repository.read(path).matchAll(/^\s*#\s*include\s*[<"](.+?)[>"]/gm)]
      .map(([, header]) => header)
      .filter(
        (header) =>
          NODE_HEADER.test(posix.basename(header)) ||
          [posix.dirname(path), NATIVE].some((folder) => isBindings(posix.join(folder, header))),
      )
      .map((header) => `${path}: the engine must not include ${header}`),
  );
}

function exportedSymbols(addon) {
  const isMac = process.platform === "darwin";
  const flags = isMac ? ["-gU"] : ["--dynamic", "--defined-only"];
  const lines = execFileSync("nm", [...flags, addon], { encoding: "utf8" }).match(/\S+$/gm) ?? [];
  return lines.map((symbol) => (isMac ? symbol.slice(1) : symbol));
}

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
