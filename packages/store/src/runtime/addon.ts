// Loads a package's Node-API addon: the one built on this machine, or else a prebuilt one.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { explain } from "../errors.js";

const PLATFORM = `${process.platform}-${process.arch}`;

/**
 * Gives a function that loads `name.node` from the package in `root` at first use. `toError` makes
 * what it throws, from a `problem` that reads "could not load its addon…" and names the fix.
 * A `root` that is a function, such as one that calls `packageFile`, is called only then.
 */
export function addonLoader<Addon>(
  root: URL | (() => URL),
  name: string,
  toError: (problem: string, cause: unknown) => Error,
): () => Addon {
  const failure = (why: string, cause: unknown) =>
    toError(`could not load its addon on ${PLATFORM}: ${why}`, cause);

  function findFolder(): string {
    try {
      return fileURLToPath(typeof root === "function" ? root() : root);
    } catch (cause) {
      throw failure(explain(cause), cause);
    }
  }

  function load(): Addon {
    const folder = findFolder();
    const errors: unknown[] = [];
    for (const path of candidates(folder, `${name}.node`)) {
      try {
        return createRequire(path)(path) as Addon;
      } catch (error) {
        errors.push(error);
      }
    }
    throw failure(
      `${errors.map((error) => explain(error).split("\n")[0]).join("; ")}. ` +
        `With cmake and a C++20 compiler installed, run "npm run build:native" in ${folder}`,
      errors.length > 1 ? new AggregateError(errors) : errors[0],
    );
  }

  let addon: Addon | undefined;
  return () => (addon ??= load());
}

/** The paths to try, in order. The prebuilt addon for another C library fails to load. */
function candidates(folder: string, file: string): string[] {
  const built = `${folder}build/Release/${file}`;
  if (existsSync(built)) return [built];
  const musl = `${folder}prebuilds/${PLATFORM}-musl/${file}`;
  return [`${folder}prebuilds/${PLATFORM}/${file}`, ...(existsSync(musl) ? [musl] : [])];
}
