// How the examples' tests start Node.
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The `execArgv` that lets a rank import TypeScript. `rankwise run` adds the same flag by itself. */
export const WITH_TYPESCRIPT = [
  `--import=${pathToFileURL(createRequire(import.meta.url).resolve("tsx"))}`,
];

/** The script of the `rankwise` command. */
export const LAUNCHER = fileURLToPath(
  new URL("../node_modules/@rankwise/launcher/bin/rankwise.js", import.meta.url),
);
