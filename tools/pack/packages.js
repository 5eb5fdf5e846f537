// The published packages, as the scripts that pack them see them.
import { join } from "node:path";
import { ROOT, entryPointsIn, packagesIn } from "../checks/repository.js";

/** @import { Package } from "../checks/repository.js" */

/** @typedef {Package & { hasAddon: boolean }} Source Its `folder` is absolute. */

/** @type {Source[]} */
export const PACKAGES = packagesIn(ROOT).map(({ name, folder, manifest }) => ({
  name,
  folder: join(ROOT, folder),
  manifest,
  hasAddon: manifest.scripts?.["build:native"] !== undefined,
}));

export const ENTRY_POINTS = entryPointsIn(ROOT);
