// The stated depth holds on every Node, each of which spends its stack differently.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";

const PROGRAM = `
  import { deepestByKind } from "${new URL("nesting.js", import.meta.url).href}";
  console.log(Math.min(...Object.values(await deepestByKind())));`;

test.each(["node22", "node24", "node-newest"])("1,300 levels of any kind arrive on %s", (node) => {
  const args = ["--input-type=module", "--eval", PROGRAM];
  const deepest = execFileSync(outsideProgram("node", node), args, { encoding: "utf8" });
  expect(Number(deepest)).toBeGreaterThanOrEqual(1300);
});
