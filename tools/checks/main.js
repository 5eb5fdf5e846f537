// Runs every static check on the built workspace, or those that are named: `main.js [name...]`.
import { checkApi } from "./api.js";
import { checkGenerated } from "./generated.js";
import { checkImports } from "./imports.js";
import { checkAddons, checkEngine } from "./native.js";
import {
  checkBoundaries,
  checkCppFormat,
  checkFormat,
  checkTask,
  checkWhitespace,
} from "./programs.js";
import { checkPythonFormat, checkPythonLint, checkPythonTypes } from "./python.js";
import { runChecks } from "./report.js";
import { Repository } from "./repository.js";

const CHECKS = {
  types: checkTask("typecheck"),
  lint: checkTask("lint"),
  format: checkFormat,
  "cpp-format": checkCppFormat,
  "python-types": checkPythonTypes,
  "python-lint": checkPythonLint,
  "python-format": checkPythonFormat,
  whitespace: checkWhitespace,
  imports: checkImports,
  boundaries: checkBoundaries,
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
const chosen = Object.entries(CHECKS).filter(
  ([name]) => named.length === 0 || named.includes(name),
);
if (!runChecks(Object.fromEntries(chosen), new Repository())) process.exitCode = 1;
