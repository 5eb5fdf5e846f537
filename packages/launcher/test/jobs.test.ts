// Real Rankwise jobs under the launcher.
import { spawn } from "@rankwise/launcher";
import { expect, test } from "vitest";
import { BIN, fixture, Program, run, sums } from "./harness.js";

test("a job restarts once, and the report blames the rank that threw, not those that lost it", async () => {
  const env = { FAIL_FIRST_ATTEMPT: "2" };
  const result = await run("--nproc-per-node 3 --max-restarts 3", fixture("sum.js"), { env });
  expect(result).toMatchObject({ status: 0, records: sums(3, { restarts: "1" }) });
  expect(result.stderr).toContain("ERR_DIST_PEER_LOST");
  expect(result.report).toMatch(
    /^\[rankwise\] restart 1 of 3: rank 2 .*\n.*the first attempt fails/,
  );
});

test("the ranks of spawn() form a group", async () => {
  const squares = [0, 1, 4];
  expect(await spawn(fixture("spawned.js"), { nprocs: 3 })).toEqual([squares, squares, squares]);
});

test("spawn() rejects with the cause, not with a peer's loss", async () => {
  const error = await spawn(fixture("spawned.js"), { nprocs: 3, args: [2] }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(RangeError);
  expect(error).toMatchObject({ rank: 2, stack: expect.stringContaining("at gatherSquares") });
});

test("doctor understands the real CPU backend", async () => {
  const { status, stdout } = await new Program([process.execPath, BIN, "doctor"]).result();
  expect(status).toBe(0);
  expect(stdout).toMatch(/^gloo-tcp addon +available$/m);
  expect(stdout).not.toContain("undefined");
});
