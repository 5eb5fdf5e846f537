// The checks that other programs carry out: the type checker, the linter and the formatters.
import { findOnPath, isInstalled, outsideProgram } from "rankwise-test-utils/outside";
import { workspaceProgram } from "./repository.js";

export const checkTypes = (repository) =>
  repository
    .packages()
    .flatMap(({ folder }) =>
      repository.problemsFrom(workspaceProgram("tsc"), "--noEmit", "--project", folder),
    );

export const checkLint = (repository) =>
  repository.problemsFrom(
    workspaceProgram("oxlint"),
    "--type-aware",
    "--deny-warnings",
    "--report-unused-disable-directives",
  );

/** With `write`, these two rewrite the files instead of reporting them. */
export const checkFormat = (repository, { write = false } = {}) =>
  repository.problemsFrom(workspaceProgram("oxfmt"), write ? "--write" : "--check");

export function checkCppFormat(repository, { write = false } = {}) {
  const files = repository.matching(/\.(c|cc|cpp|cu|h|hpp)$/);
  if (files.length === 0) return [];
  // Versions format differently, so the pinned one comes first.
  const onPath = isInstalled("clang") ? undefined : findOnPath("clang-format");
  const program = onPath ?? outsideProgram("clang-format", "clang");
  return repository.problemsFrom(program, write ? "-i" : "--dry-run", "--Werror", ...files);
}
