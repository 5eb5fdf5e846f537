// The check of the API reports, which API Extractor makes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkApi } from "../api.js";
import { Repository } from "../repository.js";
import { repositoryWith } from "./fixture.js";

test("it fails on a missing or left-over report, and on a change to a type that is not exported", () => {
  const typesWith = (type) =>
    `interface Options { size: ${type} }\nexport declare function f(options: Options): void;\nexport {};`;
  const { root } = repositoryWith({
    "packages/a/package.json": { name: "a", exports: { ".": { types: "./index.d.ts" } } },
    "packages/a/index.d.ts": typesWith("number"),
    "packages/a/api/gone.api.md": "",
  });
  const check = (options) => checkApi(new Repository(root), options);
  const stale = (name) => expect.stringContaining(`packages/a/api/${name}.api.md is out of date`);

  expect(check()).toEqual([stale("a"), stale("gone")]);
  check({ write: true });
  expect(check()).toEqual([]);
  writeFileSync(join(root, "packages/a/index.d.ts"), typesWith("string"));
  expect(check()).toEqual([stale("a")]);
});
