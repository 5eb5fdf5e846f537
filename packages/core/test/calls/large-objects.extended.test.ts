// Values of about 4 GiB arrive whole, or are refused with the group usable, on every Node.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";

const PROGRAM = fileURLToPath(new URL("large-objects.js", import.meta.url));
const refused = expect.stringMatching(/^ERR_DIST_INVALID_ARGUMENT.* limit of 4 GiB. Send it in/);

const outcomesOn = (node, names) =>
  JSON.parse(execFileSync(node, ["--expose-gc", PROGRAM, ...names], { encoding: "utf8" }));

const REFUSALS = { array: refused, arrayBuffer: refused, small: [1] };

test.each(["this Node", "node-newest"])("on %s", (name) => {
  const node = name === "this Node" ? process.execPath : outsideProgram("node", name);
  const isNode20 = execFileSync(node, ["--version"], { encoding: "utf8" }).startsWith("v20.");
  const expected = {
    under: [2 ** 32 - 64],
    halves: isNode20 ? refused : [2 ** 31, 2 ** 31],
    ...REFUSALS,
  };
  expect(outcomesOn(node, Object.keys(expected))).toEqual(expected);
});

// A refusal is told by Node's own message, which a release may change.
test.each(["node22", "node24"])("the refusals on %s", (name) => {
  expect(outcomesOn(outsideProgram("node", name), Object.keys(REFUSALS))).toEqual(REFUSALS);
});
