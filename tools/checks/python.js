// The checks of the Python: ruff on all of it, and mypy on all but the tests.
import { outsideProgram } from "rankwise-test-utils/outside";

/** @import { Check } from "./report.js" */

/** @type {(...args: string[]) => Check} */
const ruff =
  (...args) =>
  (repository) =>
    repository.problemsFrom(
      outsideProgram("ruff", "ruff"),
      ...args,
      ...repository.matching(/\.py$/),
    );

export const checkPythonLint = ruff("check");

/** @type {Check} */
export const checkPythonFormat = (repository, { write = false } = {}) =>
  (write ? ruff("format") : ruff("format", "--check"))(repository);

/** @type {Check} */
export function checkPythonTypes(repository) {
  const sources = repository.matching(/\.py$/).filter((path) => !path.includes("/test/"));
  return repository.problemsFrom(outsideProgram("mypy", "pytorch"), ...sources);
}
