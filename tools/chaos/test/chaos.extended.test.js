// A short run of `npm run chaos`, network faults and newcomers included.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("../main.js", import.meta.url));

test("80 rounds, with every kind of fault, end well", { timeout: 300_000 }, () => {
  const command = [MAIN, "--seed", "1", "--rounds", "80", "--jobs", "3"];
  const options = { encoding: "utf8", timeout: 280_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, command, options);
  expect(status, stdout + stderr).toBe(0);
  const kindsOf = (title) => stdout.match(`\n${title}: (.*)`)[1].replaceAll(/ \d+/g, "");
  expect(kindsOf("faults")).toBe(
    "abort, cut, exit, freeze, kill, mismatch, none, outage, partition, reset",
  );
  expect(kindsOf("newcomers")).toBe("dies, healthy, stalls");
});
