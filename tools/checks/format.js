// Rewrites every file in the style that the checks ask for.
import { checkCppFormat, checkFormat } from "./programs.js";
import { checkPythonFormat } from "./python.js";
import { runChecks } from "./report.js";
import { Repository } from "./repository.js";

const formatters = { oxfmt: checkFormat, "clang-format": checkCppFormat, ruff: checkPythonFormat };
if (!runChecks(formatters, new Repository(), { write: true })) process.exitCode = 1;
