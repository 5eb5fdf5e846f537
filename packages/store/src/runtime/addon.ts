// Loads a package's Node-API addon: the one built on this machine, or else the prebuilt one.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { explain } from "../errors.js";

/**
 * Gives a function that loads `name.node` from the package in `root` at first use. `toError` makes
 * what it throws, from a `problem` that reads "could not load its addon…" and names the fix.
 */
export function addonLoader<Addon>(
  root: URL,
  name: string,
  toError: (problem: string, cause: unknown) => Error,
): () => Addon {
  let addon: Addon | undefined;
  function load(): Addon {
    const folder = fileURLToPath(root);
    const platform = `${process.platform}-${process.arch}`;
    const built = `${folder}build/Release/${name}.node`;
    const path = existsSync(built) ? built : `${folder}prebuilds/${platform}/${name}.node`;
    try {
      return createRequire(import.meta.url)(path) as Addon;
    } catch (cause) {
      const problem =
        `could not load its addon on ${platform}: ${explain(cause).split("\n")[0]}. ` +
        `With cmake and a C++20 compiler installed, run "npm run build:native" in ${folder}`;
      throw toError(problem, cause);
    }
  }
  return () => (addon ??= load());
}
