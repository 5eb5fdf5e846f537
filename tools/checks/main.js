// Runs every static check on the built workspace, or those that are named: `main.js [name...]`.
import { checkApi } from "./api.js";
import { checkGenerated } from "./generated.js";
import { checkImports } from "./imports.js";
import { checkAddons, checkEngine } from "./native.js";
import { checkCppFormat, checkFormat, checkLint, checkTypes } from "./programs.js";
import { runChecks } from "./report.js";
import { Repository } from "./repository.js";
import { checkWhitespace } from "./whitespace.js";

const CHECKS = {
  types: checkTypes,
  lint: checkLint,
  format: checkFormat,
  "cpp-format": checkCppFormat,
  whitespace: checkWhitespace,
  imports: checkImports,
  engine: checkEngine,
  addons: checkAddons,
  generated: checkGenerated,
  api: checkApi,
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(CHECKS, name));
if (unknown) {
  console.error(`There is no check "${unknown}". There are: ${Object.keys(CHECKS).join(", ")}`);
  process.exit(2);
}
const chosen = named.length > 0 ? Object.fromEntries(named.map((n) => [n, CHECKS[n]])) : CHECKS;
if (!runChecks(chosen, new Repository())) process.exitCode = 1;
