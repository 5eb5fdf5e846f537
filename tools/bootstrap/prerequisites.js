// Finds out which of the programs that a build needs are missing, and how to install each.
import { spawnSync } from "node:child_process";

const MIN_NODE = 20;
const MIN_CMAKE = "3.18";
const CXX20_PROBE = "#if __cplusplus < 202002L\n#error\n#endif\n";

/**
 * What the program printed, or nothing if it is missing or failed.
 * @type {(program: string, args: string[], input?: string) => string | undefined}
 */
function outputOf(program, args, input = "") {
  const { status, stdout } = spawnSync(program, args, { input, encoding: "utf8" });
  return status === 0 ? stdout : undefined;
}

/** @type {(program: string) => boolean} */
const runs = (program) => outputOf(program, ["--version"]) !== undefined;

/** @type {() => boolean} */
function hasCmake() {
  const version = /\d+\.\d+/.exec(outputOf("cmake", ["--version"]) ?? "")?.[0];
  return version !== undefined && version.localeCompare(MIN_CMAKE, "en", { numeric: true }) >= 0;
}

/** @type {() => boolean} */
function hasCompiler() {
  const probe = ["-std=c++20", "-fsyntax-only", "-x", "c++", "-"];
  // As CMake does, take CXX if it is set. It may hold a wrapper or flags as well.
  return (process.env.CXX ? [process.env.CXX] : ["c++", "g++", "clang++"]).some((command) => {
    const [program = "", ...args] = command.trim().split(/\s+/);
    return outputOf(program, [...args, ...probe], CXX20_PROBE) !== undefined;
  });
}

/**
 * @typedef {object} Prerequisite
 * @property {string} name
 * @property {() => boolean} isPresent
 * @property {{ brew?: string, dnf?: string, other: string }} install
 */

/** @type {Prerequisite[]} */
const PREREQUISITES = [
  {
    name: `Node.js ${MIN_NODE} or later (this is ${process.version})`,
    isPresent: () => Number.parseInt(process.versions.node) >= MIN_NODE,
    install: { other: "see https://nodejs.org/en/download" },
  },
  {
    name: `CMake ${MIN_CMAKE} or later`,
    isPresent: hasCmake,
    install: {
      brew: "brew install cmake",
      dnf: "sudo dnf install cmake",
      other: "sudo apt-get install cmake",
    },
  },
  {
    name: `A C++20 compiler${process.env.CXX ? ` (CXX is "${process.env.CXX}")` : ""}`,
    isPresent: hasCompiler,
    install: {
      brew: "xcode-select --install",
      dnf: "sudo dnf install gcc-c++",
      other: "sudo apt-get install g++",
    },
  },
  {
    name: "make or ninja",
    isPresent: () => runs("make") || runs("ninja"),
    install: {
      brew: "xcode-select --install",
      dnf: "sudo dnf install make",
      other: "sudo apt-get install make",
    },
  },
];

/**
 * A line for each prerequisite that is missing.
 * @returns {string[]}
 */
export function missingPrerequisites() {
  const missing = PREREQUISITES.filter(({ isPresent }) => !isPresent());
  if (missing.length === 0) return [];
  const installer = process.platform === "darwin" ? "brew" : runs("dnf") ? "dnf" : "other";
  return missing.map(({ name, install }) => `${name}: ${install[installer] ?? install.other}`);
}
