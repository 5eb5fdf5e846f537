// Puts the manual's code blocks in files, where the packages can be imported, and type-checks them.
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseSync } from "oxc-parser";
import { ROOT, Repository, workspaceProgram } from "../checks/repository.js";
import { ENTRY_POINTS } from "../pack/packages.js";
import { codeBlocks } from "./markdown.js";

/** @typedef {{ place: string, language: string, code: string, file: string }} Snippet */

/** "Cannot find name", in its several forms. */
const UNKNOWN_NAME = /error TS(2304|2503|2552|2582|2593|18004):/;

/**
 * What a fragment may take as given, with its real type: every export, and some customary names.
 * @type {() => string}
 */
function surroundings() {
  const types = new Map([
    ["world", 'import("@rankwise/core").ProcessGroup'],
    ["group", 'import("@rankwise/core").ProcessGroup'],
    ["store", 'import("@rankwise/store").Store'],
    ["ops", 'ReturnType<typeof import("@rankwise/autograd/tfjs").differentiable>'],
    ["tf", 'typeof import("@tensorflow/tfjs")'],
  ]);
  for (const entry of ENTRY_POINTS) {
    const { staticExports } = parseSync(entry.types, readFileSync(entry.types, "utf8")).module;
    for (const { exportName } of staticExports.flatMap(({ entries }) => entries)) {
      const { name } = exportName;
      if (name) types.set(name, `typeof import("@rankwise/${entry.name}").${name}`);
    }
  }
  return [...types].map(([name, type]) => `declare const ${name}: ${type};\n`).join("");
}

export class Snippets {
  /** @type {Snippet[]} */
  all;

  /**
   * The caller removes `folder`.
   * @param {Record<string, string>} pages Each page's text, by its path.
   */
  constructor(pages) {
    mkdirSync(join(ROOT, "tools/.cache"), { recursive: true });
    this.folder = mkdtempSync(join(ROOT, "tools/.cache/docs-"));
    this.all = Object.entries(pages).flatMap(([path, text]) =>
      codeBlocks(text).map(({ language, code, line }) => {
        // JavaScript too, because only in TypeScript is a misspelt option an error.
        const file = join(this.folder, `${path.replaceAll("/", "_")}_${line}.ts`);
        // Padded, so that an error has the page's own line number.
        writeFileSync(file, "\n".repeat(line - 1) + code);
        return { place: `${path}:${line}`, language, code, file };
      }),
    );
  }

  /**
   * A name that a fragment leaves to the reader, such as `computeLoss`, is no error.
   * @type {() => string[]}
   */
  typeErrors() {
    const given = join(this.folder, "surroundings.d.ts");
    // tfjs-node is optional, so the workspace does not have it.
    writeFileSync(given, `${surroundings()}declare module "@tensorflow/tfjs-node";\n`);
    return this.#compile(given).filter((error) => !UNKNOWN_NAME.test(error));
  }

  /**
   * The JavaScript that uses no name but its own and what it imports.
   * @type {() => Snippet[]}
   */
  wholePrograms() {
    const errors = this.#compile().join("\n");
    return this.all.filter(
      ({ language, file }) => language === "js" && !errors.includes(file.slice(ROOT.length)),
    );
  }

  /** @type {(...declarations: string[]) => string[]} */
  #compile(...declarations) {
    const flags = `--noEmit --ignoreConfig --pretty false --strict false --skipLibCheck
      --module nodenext --moduleDetection force --target esnext --lib esnext --types node`;
    const files = [...declarations, ...this.all.map(({ file }) => file)];
    return new Repository()
      .problemsFrom(workspaceProgram("tsc"), ...flags.split(/\s+/), ...files)
      .flatMap((output) => output.split(/\n(?! )/));
  }
}
