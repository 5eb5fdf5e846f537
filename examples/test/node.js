// How the examples' tests start Node.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/** The `execArgv` that lets a rank import TypeScript. `rankwise run` adds the same flag by itself. */
export const WITH_TYPESCRIPT = [
  `--import=${pathToFileURL(createRequire(import.meta.url).resolve("tsx"))}`,
];
