// Checks that the report of each package's public API, in its api/ folder, is what the build gives.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { findApiFaults } from "./api-rules.js";
import { ROOT, entryPointsIn } from "./repository.js";

/** @import { EntryPoint } from "./repository.js" */

/** @type {(entry: EntryPoint) => string} */
const reportOf = ({ name, folder }) => `${folder}/api/${name.replaceAll("/", "-")}.api.md`;

/** @type {(root: string, entry: EntryPoint, scratch: string) => ExtractorConfig} */
function configFor(root, entry, scratch) {
  const folder = join(root, entry.folder);
  const compilerOptions = {
    module: "nodenext",
    lib: ["esnext"],
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
    strict: true,
    skipLibCheck: true,
  };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: entry.types,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [entry.types] } },
      apiReport: {
        enabled: true,
        reportFileName: posix.basename(reportOf(entry)),
        reportFolder: scratch,
        reportTempFolder: scratch,
        // A type that is only reachable from an export can break users just the same.
        includeForgottenExports: true,
      },
    },
  });
}

/**
 * Each report's text, by its path. One compiler serves them all, because it is slow to start.
 * @type {(root: string) => Map<string, string>}
 */
function extractReports(root) {
  const entries = entryPointsIn(root);
  const [first] = entries;
  if (!first) throw new Error("No package exports anything.");
  const scratch = mkdtempSync(join(tmpdir(), "rankwise-api-"));
  try {
    const additionalEntryPoints = entries.map(({ types }) => types);
    const compilerState = CompilerState.create(configFor(root, first, scratch), {
      additionalEntryPoints,
    });
    /** @type {(message: { handled: boolean }) => void} */
    const messageCallback = (message) => void (message.handled = true);
    return new Map(
      entries.map((entry) => {
        Extractor.invoke(configFor(root, entry, scratch), { compilerState, messageCallback });
        const report = reportOf(entry);
        return [report, readFileSync(join(scratch, posix.basename(report)), "utf8")];
      }),
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/**
 * With `write`, it brings the reports up to date instead.
 * @type {import("./report.js").Check}
 */
export function checkApi(repository, { write = false } = {}) {
  const reports = extractReports(repository.root);
  const present = repository.matching(/^packages\/[^/]+\/api\//);
  const stale = [...new Set([...reports.keys(), ...present])].filter(
    (path) => !present.includes(path) || repository.read(path) !== reports.get(path),
  );
  if (!write) {
    const outOfDate = stale.map((path) => `${path} is out of date. If that is meant: npm run api`);
    return [...outOfDate, ...findApiFaults(reports)];
  }
  for (const path of stale) {
    const file = join(repository.root, path);
    mkdirSync(dirname(file), { recursive: true });
    const text = reports.get(path);
    if (text === undefined) rmSync(file);
    else writeFileSync(file, text);
  }
  return [];
}
