// The pages that people write, by path.
import { Repository } from "../../checks/repository.js";

export const repository = new Repository();

export const PAGES = Object.fromEntries(
  repository.matching(/(?<!\.api)\.md$/).map((path) => [path, repository.read(path)]),
);
