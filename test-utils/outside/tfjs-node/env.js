// The variables that let a process, and those that it starts, import "@tensorflow/tfjs-node".
import { realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { TFJS_NODE, outsidePrefix } from "../index.js";

/** @type {(name: string, value: string, separator: string) => string} */
const prepended = (name, value, separator) =>
  process.env[name] ? `${value}${separator}${process.env[name]}` : value;

/**
 * Throws if tfjs-node is not installed.
 * @returns {Record<string, string>} What to add to `process.env`.
 */
export function tfjsNodeEnv() {
  const prefix = outsidePrefix("tfjs-node");
  const tfjs = realpathSync(new URL("../../node_modules/@tensorflow/tfjs", import.meta.url));
  const preload = new URL("preload.js", import.meta.url);
  return {
    // Node would load the system's C++ library first, which may be too old for libtensorflow.
    LD_PRELOAD: prepended("LD_PRELOAD", join(prefix, TFJS_NODE.cxxLibrary), ":"),
    // tfjs-node requires tfjs and tfjs-core, which pnpm keeps side by side.
    NODE_PATH: prepended("NODE_PATH", join(tfjs, "../.."), delimiter),
    NODE_OPTIONS: prepended("NODE_OPTIONS", `--import=${preload.href}`, " "),
    TF_CPP_MIN_LOG_LEVEL: process.env.TF_CPP_MIN_LOG_LEVEL ?? "1",
  };
}
