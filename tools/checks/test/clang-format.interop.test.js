// The C++ format check, which needs clang-format.
import { expect, test } from "vitest";
import { checkCppFormat } from "../programs.js";
import { repositoryWith } from "./fixture.js";

test("it fails on a badly formatted file, and can rewrite it", () => {
  const repository = repositoryWith({ "a.cc": "int  a=1 ;\n" });
  expect(checkCppFormat(repository).join()).toContain("a.cc:1");
  expect(checkCppFormat(repository, { write: true })).toEqual([]);
  expect(repository.read("a.cc")).toBe("int a = 1;\n");
  expect(checkCppFormat(repository)).toEqual([]);
});
