// Checks from its symbols that a prebuilt addon needs no more of Linux than the manual promises.
import { execFileSync } from "node:child_process";
import { basename, dirname } from "node:path";
import { ENTRY_POINTS } from "../checks/native.js";

/**
 * @typedef {object} Floor
 * @property {RegExp} libraries Those that every such system has.
 * @property {Record<string, string>} versions The newest of each family of symbol versions.
 * @property {RegExp} absent Symbols with no version that neither Node nor those libraries define.
 * @property {RegExp} unsupported Entries of the dynamic section, and kinds of symbol or relocation.
 */

/**
 * RHEL 8. The linker gives a version to each symbol that it finds in glibc.
 * @type {Floor}
 */
const GLIBC = {
  libraries: /^(lib(c|m|dl|pthread|rt|stdc\+\+|gcc_s)|ld-linux-[\w-]+)\.so\.\d$/,
  versions: { GLIBC: "2.28", GLIBCXX: "3.4.25", CXXABI: "1.3.11", GCC: "7.0.0" },
  absent: /^(?!napi_|node_api_)/,
  unsupported: /\b(RPATH|RUNPATH|RELR)\b/g,
};

/** @type {Floor} */
const MUSL = {
  libraries: /^libc\.so$/,
  versions: {},
  absent: /^(_Z|_Unwind_|__cpu_|__gxx_|__cxa_(?!atexit|finalize))/,
  unsupported: /\b(RPATH|RUNPATH|RELR|STATIC_TLS|IFUNC|R_\w+_IRELATIVE)\b/g,
};

/** @type {(text: string, pattern: RegExp) => string[]} */
const captures = (text, pattern) => [
  ...new Set(Array.from(text.matchAll(pattern), ([, capture = ""]) => capture)),
];

/** @type {(floor: Floor, needed: string) => boolean} */
function hasVersion({ versions }, needed) {
  const [, family = "", number = ""] = /^([A-Z]+)_([\d.]+)$/.exec(needed) ?? [];
  const newest = versions[family];
  return newest !== undefined && number.localeCompare(newest, "en", { numeric: true }) <= 0;
}

/**
 * Throws unless the addon fits the platform that its folder is named for.
 * @type {(addon: string) => void}
 */
export function checkFloor(addon) {
  const platform = basename(dirname(addon));
  if (!platform.startsWith("linux-")) return;
  const floor = platform.endsWith("-musl") ? MUSL : GLIBC;
  /** @type {(...flags: string[]) => string} */
  const readelf = (...flags) =>
    execFileSync("readelf", ["--wide", ...flags, addon], {
      encoding: "utf8",
      env: { ...process.env, LC_ALL: "C" },
      maxBuffer: Infinity,
    });
  const elf = readelf("--dynamic", "--dyn-syms", "--relocs");
  const needs = [
    ...captures(elf, /Shared library: \[(.+)\]/g).filter((name) => !floor.libraries.test(name)),
    ...captures(readelf("--version-info"), /Name: (\S+) +Flags/g).filter(
      (version) => !hasVersion(floor, version),
    ),
    ...captures(elf, / GLOBAL .* UND (\w+)$/gm).filter((symbol) => floor.absent.test(symbol)),
  ];
  const exported = captures(elf, / (?:GLOBAL|WEAK|UNIQUE) +\w+ +\d+ (\w+)/g);
  const problems = [
    ...needs.map((need) => `needs ${need}`),
    ...captures(elf, floor.unsupported).map((feature) => `has ${feature}`),
    // Node's own C++ library would stand in for the one that is linked in.
    ...exported.filter((name) => !ENTRY_POINTS.includes(name)).map((name) => `exports ${name}`),
  ];
  if (problems.length > 0) {
    throw new Error(`${addon} is not fit for ${platform}. It ${problems.join(", ")}.`);
  }
}
