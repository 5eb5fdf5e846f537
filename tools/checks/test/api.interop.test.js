// The check of the API reports, which API Extractor makes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkApi } from "../api.js";
import { Repository } from "../repository.js";
import { repositoryWith } from "./fixture.js";

test("it fails on a missing or left-over report, and on a change to a type that is not exported", () => {
  const typesWith = (type) =>
    `interface Options { size: ${type} }\n/** Does it. */\nexport declare function f(options: Options): void;\nexport {};`;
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

test("it fails on a callable with no doc comment, and on a class that no entry point exports", () => {
  const { root } = repositoryWith({
    "packages/a/package.json": {
      name: "a",
      exports: { ".": { types: "./index.d.ts" }, "./b": { types: "./b.d.ts" } },
    },
    "packages/a/index.d.ts": `
      /** Internal. */
      declare class Hidden {}
      /** Public. */
      export declare class Shown extends Hidden {
        field: number;
        /** Documented. */
        good(): void;
        static bad<T>(x: T): void;
        get size(): number;
      }
      export interface Options<T> {
        hook?(x: T): void;
      }
      export declare function f(): void;
      export declare const g: () => void;
      export {};`,
    "packages/a/b.d.ts": `
      import type { Shown } from "./index.js";
      /** Documented. */
      export declare function make(): Shown;`,
  });
  checkApi(new Repository(root), { write: true });
  const faults = checkApi(new Repository(root));
  expect(faults.filter((fault) => fault.includes("class Shown"))).toEqual([]);
  expect(faults.filter((fault) => fault.startsWith("packages/a/api/a.api.md"))).toEqual(
    [
      "the internal class Hidden shows in a public type",
      "no doc comment on export function f(): void;",
      "no doc comment on export const g: () => void;",
      "no doc comment on hook?(x: T): void;",
      "no doc comment on static bad<T>(x: T): void;",
      "no doc comment on get size(): number;",
    ].map((fault) => `packages/a/api/a.api.md: ${fault}`),
  );
});
