// Writes this platform's prebuilt addons to prebuilds/, for `npm run pack` on another machine.
import { join } from "node:path";
import { ROOT } from "../checks/repository.js";
import { writePrebuilt } from "./addons.js";
import { PACKAGES } from "./packages.js";

for (const source of PACKAGES.filter(({ hasAddon }) => hasAddon)) {
  writePrebuilt(source, join(ROOT, "prebuilds", source.name));
}
