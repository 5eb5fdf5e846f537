// The example backend passes the whole conformance suite, with no refusals and no departures. It has
// only the methods of version 0.1.0.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { CONFORMANCE_CASES } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("on three ranks", async () => {
  const command = ["run", "--nproc-per-node=3", path("../main.ts")];
  const { stdout } = await promisify(execFile)(path("../../node_modules/.bin/rankwise"), command);
  const { length } = CONFORMANCE_CASES;
  expect(stdout.match(new RegExp(`${length} of ${length} cases passed`, "g"))).toHaveLength(3);
  expect(stdout).toMatch(/lacks: scan, scanExclusive, .*probe, allToAllObject, messages$/m);
});
