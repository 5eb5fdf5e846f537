// The checks that other programs carry out: turbo's tasks, git and the formatters.
import { findOnPath, isInstalled, outsideProgram } from "rankwise-test-utils/outside";
import { workspaceProgram } from "./repository.js";

/** @import { Check } from "./report.js" */

/** Against git's empty tree, every line of every tracked file is new. */
const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** @type {(task: string) => Check} */
export const checkTask = (task) => (repository) =>
  repository.problemsFrom(workspaceProgram("turbo"), "run", task, "--continue", "--concurrency=2");

/**
 * The tasks' caches hold only if code, tests too, imports no package that is not declared.
 * @type {Check}
 */
export const checkBoundaries = (repository) =>
  repository.problemsFrom(workspaceProgram("turbo"), "boundaries");

/** @type {Check} */
export const checkWhitespace = (repository) =>
  repository.problemsFrom("git", "diff", "--check", EMPTY_TREE);

/** @type {Check} */
export const checkFormat = (repository, { write = false } = {}) =>
  repository.problemsFrom(workspaceProgram("oxfmt"), write ? "--write" : "--check");

/** @type {Check} */
export function checkCppFormat(repository, { write = false } = {}) {
  const files = repository.matching(/\.(c|cc|cpp|cu|h|hpp)$/);
  if (files.length === 0) return [];
  // Versions format differently, so the pinned one comes first.
  const onPath = isInstalled("clang") ? undefined : findOnPath("clang-format");
  const program = onPath ?? outsideProgram("clang-format", "clang");
  return repository.problemsFrom(program, write ? "-i" : "--dry-run", "--Werror", ...files);
}
