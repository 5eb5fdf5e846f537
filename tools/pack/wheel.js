// Builds the wheel rankwise-torch for glibc 2.28: `wheel.js [--out dist-packages]`.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { machine, tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { outsidePrefix } from "rankwise-test-utils/outside";
import { ROOT } from "../checks/repository.js";
import { defined } from "../narrow.js";
import { PACKAGES } from "./packages.js";
import { GLIBC, buildFor, gccForGlibc } from "./targets.js";

const { out = join(ROOT, "dist-packages") } = parseArgs({
  options: { out: { type: "string" } },
}).values;

if (process.platform !== "linux") {
  console.error("The wheel is for Linux, and is built there.");
  process.exit(1);
}

const glooTcp = defined(PACKAGES.find(({ name }) => name === "gloo-tcp"));
const engine = join(buildFor(GLIBC, glooTcp), "libengine.a");

const bin = join(outsidePrefix("wheel"), "bin");
const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}`, CXX: gccForGlibc() };
/** @type {(...args: string[]) => void} */
const python = (...args) =>
  void execFileSync(join(bin, "python"), ["-m", ...args], { env, stdio: "inherit" });

const stage = mkdtempSync(join(tmpdir(), "rankwise-wheel-"));
try {
  const offline = ["--no-index", "--no-build-isolation", "--no-deps"];
  const settings = [`--config-settings=cmake.define.RANKWISE_ENGINE=${engine}`, "-w", stage];
  python("pip", "wheel", "--quiet", ...offline, ...settings, join(ROOT, "packages/pytorch"));
  // auditwheel refuses a library that needs more of the system than the tag promises.
  const tag = ["--plat", `manylinux_2_28_${machine()}`, "--only-plat"];
  const wheels = readdirSync(stage).map((name) => join(stage, name));
  python("auditwheel", "repair", ...tag, "-w", resolve(out), ...wheels);
} finally {
  rmSync(stage, { recursive: true });
}
