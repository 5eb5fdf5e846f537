// Values of about 4 GiB arrive whole, or are refused with the group usable, on every Node.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";

const PROGRAM = fileURLToPath(new URL("large-objects.js", import.meta.url));
// Most of the time would go to page faults.
const env = { ...process.env, GLIBC_TUNABLES: "glibc.malloc.hugetlb=1" };
const refused = expect.stringMatching(/^ERR_DIST_INVALID_ARGUMENT.* limit of 4 GiB. Send it in/);

test.each(["this Node", "node22", "node24", "node-newest"])("on %s", (name) => {
  const node = name === "this Node" ? process.execPath : outsideProgram("node", name);
  const run = (...args) => execFileSync(node, args, { encoding: "utf8", env });
  expect(JSON.parse(run("--expose-gc", PROGRAM))).toEqual({
    under: [2 ** 32 - 64],
    array: refused,
    arrayBuffer: refused,
    halves: run("--version").startsWith("v20.") ? refused : [2 ** 31, 2 ** 31],
    small: [1],
  });
});
