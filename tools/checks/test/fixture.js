// Makes small throwaway repositories for the tests of the checks.
import { execFileSync } from "node:child_process";
import { folderWith } from "rankwise-test-utils/folder";
import { Repository } from "../repository.js";

export function repositoryWith(files) {
  const root = folderWith(files);
  execFileSync("git", ["init", "--quiet", root]);
  return new Repository(root);
}
