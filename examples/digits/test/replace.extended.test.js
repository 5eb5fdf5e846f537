// The digit classifier under --on-failure replace.
import { expect, test } from "vitest";
import { run } from "./run.js";

test("with two of three ranks killed, it ends on three, as accurate as an unbroken run", async () => {
  const flags = ["--nproc-per-node", "3", "--on-failure", "replace", "--max-restarts", "2"];
  const unbroken = await run(flags, "../main.ts");
  const broken = await run(flags, "crash-twice.ts");
  expect(broken.stdout).toContain("with 2 ranks");
  expect(broken.stdout).toContain("digits, on 3 ranks");
  expect(broken.stdout).not.toContain("Resuming");
  expect(broken.epochs).toEqual(unbroken.epochs);
  // Only rounding differs, so a step that was skipped or repeated would show here.
  expect(broken.losses[0]).toBeCloseTo(unbroken.losses[0], 2);
  expect(Math.abs(broken.accuracy - unbroken.accuracy)).toBeLessThan(1);
}, 400_000);
