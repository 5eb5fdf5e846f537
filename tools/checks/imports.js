// Checks that each package's source imports only what the design allows, and only through `exports`.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { Visitor, parseSync } from "oxc-parser";

/** @import { Argument } from "oxc-parser" */
/** @import { Package } from "./repository.js" */

const SCOPE = "@rankwise/";

/**
 * The packages that each one may import.
 * @type {Record<string, string[]>}
 */
const ARROWS = {
  store: [],
  core: ["store"],
  launcher: ["store"],
  "gloo-tcp": ["core"],
  nccl: ["core", "gloo-tcp"],
  autograd: ["core"],
};

/** `rankwise doctor` reports on whichever backends are installed, so it looks for them at run time. */
const MAY_LOOK_UP_PACKAGES = "packages/launcher/src/doctor/backends.ts";

/**
 * A string literal's text, or the start of a template's.
 * @type {(node: Argument | null | undefined) => string | undefined}
 */
function textOf(node) {
  if (node?.type === "TemplateLiteral") return node.quasis[0]?.value.cooked ?? undefined;
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

/**
 * The modules that a file names, for their values or for their types.
 * @type {(path: string, text: string) => string[]}
 */
function specifiersIn(path, text) {
  const { program, errors } = parseSync(path, text);
  if (errors[0]) throw new Error(`${path}: ${errors[0].message}`);
  /** @type {string[]} */
  const specifiers = [];
  /** @type {(node: { source: Argument | null }) => void} */
  const addSource = ({ source }) => {
    const specifier = textOf(source);
    if (specifier) specifiers.push(specifier);
  };
  new Visitor({
    ImportDeclaration: addSource,
    ImportExpression: addSource,
    ExportAllDeclaration: addSource,
    ExportNamedDeclaration: addSource,
    TSImportType: addSource,
    // require(), import.meta.resolve() and whatever wraps them.
    CallExpression({ callee, arguments: [first] }) {
      // This one is given the name of the file's own package.
      if (callee.type === "Identifier" && callee.name === "packageFile") return;
      if (path === MAY_LOOK_UP_PACKAGES || first?.type !== "Literal") return;
      if (/^@rankwise\/\S+$/.test(textOf(first) ?? "")) addSource({ source: first });
    },
  }).visit(program);
  return specifiers;
}

/** @type {(from: Package) => string[]} */
const runTimeDependencies = ({ manifest }) =>
  Object.keys({
    ...manifest.dependencies,
    ...manifest.peerDependencies,
    ...manifest.optionalDependencies,
  });

/** @type {(from: Package, name: string) => boolean} */
const goesAgainstArrows = (from, name) =>
  name.startsWith(SCOPE) && !ARROWS[from.name]?.includes(name.slice(SCOPE.length));

/** @type {(specifier: string, path: string, from: Package, all: Package[]) => string | undefined} */
function findFault(specifier, path, from, packages) {
  if (isBuiltin(specifier)) return undefined;
  if (/^[./]/.test(specifier)) {
    const target = posix.resolve("/", posix.dirname(path), specifier);
    return target.startsWith(`/${from.folder}/src/`) ? undefined : `is outside ${from.folder}/src`;
  }
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (goesAgainstArrows(from, name)) return "goes against the design's arrows";
  if (!runTimeDependencies(from).includes(name)) return `is not a dependency of ${from.name}`;
  const target = packages.find(({ manifest }) => manifest.name === name);
  const isHidden = target && !target.manifest.exports?.[`.${specifier.slice(name.length)}`];
  return isHidden ? `is not among the exports of ${name}` : undefined;
}

/** @type {import("./report.js").Check} */
export function checkImports(repository) {
  const packages = repository.packages();
  return packages.flatMap((from) => {
    if (!ARROWS[from.name]) return `${from.folder}: add its arrows to tools/checks/imports.js`;
    const inManifest = runTimeDependencies(from)
      .filter((name) => goesAgainstArrows(from, name))
      .map((name) => `${from.folder}/package.json: "${name}" goes against the design's arrows`);
    const inSource = repository
      .matching(new RegExp(`^${from.folder}/src/.*\\.[cm]?[jt]s$`))
      .flatMap((path) =>
        specifiersIn(path, repository.read(path)).flatMap((specifier) => {
          const fault = findFault(specifier, path, from, packages);
          return fault ? `${path}: "${specifier}" ${fault}` : [];
        }),
      );
    return [...inManifest, ...inSource];
  });
}
