// Builds the prebuilt addons for this system and CPU, for `npm run pack` on any machine:
// `prebuilds.js [--out prebuilds]`.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { outsideProgram } from "rankwise-test-utils/outside";
import { ROOT } from "../checks/repository.js";
import { writeStripped } from "./addons.js";
import { checkFloor } from "./floors.js";
import { PACKAGES } from "./packages.js";
import { GLIBC, TARGETS, buildFor } from "./targets.js";

const { out = join(ROOT, "prebuilds") } = parseArgs({
  options: { out: { type: "string" } },
}).values;

for (const target of TARGETS) {
  for (const source of PACKAGES) {
    if (!source.hasAddon || target.leavesOut?.includes(source.name)) continue;
    const addon = writeStripped(
      buildFor(target, source),
      resolve(out, source.name, target.platform),
    );
    // conda-forge's compiler writes its own folder into a library's search path.
    if (target === GLIBC)
      execFileSync(outsideProgram("patchelf", "wheel"), ["--remove-rpath", addon]);
    checkFloor(addon);
  }
}
