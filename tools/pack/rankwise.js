#!/usr/bin/env node
// The `rankwise` command of the repository itself, in a checkout or installed from git.
import { existsSync } from "node:fs";

const launcher = ["packages/launcher", "dist/node_modules/@rankwise/launcher"]
  .map((folder) => new URL(`../../${folder}/dist/cli.js`, import.meta.url))
  .find((url) => existsSync(url));

if (launcher) {
  await import(launcher.href);
} else {
  console.error(
    "Rankwise is not built. In a checkout, run `npm run build`. " +
      "From git, install it again without --ignore-scripts.",
  );
  process.exitCode = 1;
}
