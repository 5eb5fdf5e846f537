// Checks that the report of each package's public API, in its api/ folder, is what the build gives.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { ROOT } from "./repository.js";

const entryPointsOf = (repository) =>
  repository.packages().flatMap(({ name, folder, manifest }) =>
    Object.entries(manifest.exports).map(([subpath, { types }]) => ({
      folder: join(repository.root, folder),
      types: join(repository.root, folder, types),
      report: `${folder}/api/${posix.join(name, subpath).replaceAll("/", "-")}.api.md`,
    })),
  );

function configFor({ folder, types, report }, scratch) {
  const compilerOptions = {
    module: "nodenext",
    lib: ["esnext"],
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
    strict: true,
    skipLibCheck: true,
  };
  return ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
      apiReport: {
        enabled: true,
        reportFileName: posix.basename(report),
        reportFolder: scratch,
        reportTempFolder: scratch,
        // A type that is only reachable from an export can break users just the same.
        includeForgottenExports: true,
      },
    },
  });
}

/** Each report's text, by its path. One compiler serves them all, because it is slow to start. */
function extractReports(repository) {
  const entries = entryPointsOf(repository);
  const scratch = mkdtempSync(join(tmpdir(), "rankwise-api-"));
  try {
    const additionalEntryPoints = entries.map(({ types }) => types);
    const compilerState = CompilerState.create(configFor(entries[0], scratch), {
      additionalEntryPoints,
    });
    const messageCallback = (message) => (message.handled = true);
    return new Map(
      entries.map((entry) => {
        Extractor.invoke(configFor(entry, scratch), { compilerState, messageCallback });
        return [entry.report, readFileSync(join(scratch, posix.basename(entry.report)), "utf8")];
      }),
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** With `write`, it brings the reports up to date instead. */
export function checkApi(repository, { write = false } = {}) {
  const reports = extractReports(repository);
  const present = repository.matching(/^packages\/[^/]+\/api\//);
  const stale = [...new Set([...reports.keys(), ...present])].filter(
    (path) => !present.includes(path) || repository.read(path) !== reports.get(path),
  );
  if (!write) return stale.map((path) => `${path} is out of date. If that is meant: npm run api`);
  for (const path of stale) {
    const file = join(repository.root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (reports.has(path)) writeFileSync(file, reports.get(path));
    else rmSync(file);
  }
  return [];
}
