// A module hook that finds tfjs-node in its outside environment, since `import` ignores NODE_PATH.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { TFJS_NODE, outsidePrefix } from "../index.js";

const MAIN = pathToFileURL(join(outsidePrefix("tfjs-node"), TFJS_NODE.folder, "dist/index.js"));

/** @type {import("node:module").ResolveHook} */
export const resolve = (specifier, context, next) =>
  specifier === TFJS_NODE.name ? { url: MAIN.href, shortCircuit: true } : next(specifier, context);
