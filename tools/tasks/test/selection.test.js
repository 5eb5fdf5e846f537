import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../checks/repository.js";
import { select } from "../selection.js";

const STORE = "packages/store";

test.each([
  [[], [], true],
  [[STORE], [STORE], true],
  [[`./${STORE}/`, join(ROOT, "tools")], [STORE, "tools"], true],
  [[STORE, "-t", "tools"], [STORE], false],
  [[`${STORE}/test/fuzz.test.ts`], [STORE], false],
  [[STORE, `${STORE}/test/fuzz`], [STORE], false],
  [["examples/kmeans"], ["examples"], false],
  [[STORE, "faults"], [], false],
  [["-t", STORE], [], false],
  [["packages"], [], false],
  [["../elsewhere"], [], false],
])("%j needs %j", (args, folders, isWhole) => {
  expect(select(args)).toEqual({ folders, isWhole });
});
