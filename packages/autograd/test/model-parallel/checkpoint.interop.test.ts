// Python's own `safetensors` reads what the ranks wrote.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { runRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { temporaryFolder } from "./one-process.js";
import { expectedTensors } from "./saved-model.js";

test("safetensors and NumPy put the dense model and Adam's state back together", async () => {
  const python = outsideProgram("python", "pytorch");
  const folder = temporaryFolder();
  const args = { folder, layout: { pp: 1, tp: 2 } };
  await runRanks(new URL("saving-ranks.js", import.meta.url), { size: 2, args });
  const script = fileURLToPath(new URL("read_checkpoint.py", import.meta.url));
  const output = execFileSync(python, [script, folder], { encoding: "utf8" });
  expect(JSON.parse(output)).toEqual(expectedTensors());
});
