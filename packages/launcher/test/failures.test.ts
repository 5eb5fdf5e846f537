// What the launcher does and says when workers fail.
import { writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  fixture,
  IDLE,
  isAlive,
  launch,
  Program,
  run,
  runCommand,
  script,
  tempDir,
} from "./harness.js";

const PEER_LOST = `throw Object.assign(new Error("lost a peer"), { code: "ERR_DIST_PEER_LOST" });`;

test("a failure stops the others, and is reported with rank, host, status and error", async () => {
  const worker = script(`
    process.on("SIGUSR2", function explode() { if (rank === 1) throw new RangeError("out of widgets"); });
    process.on("SIGTERM", () => { throw new Error("a clumsy exit"); });
    console.log(JSON.stringify({ rank, pid: process.pid }));
    ${IDLE}`);
  const job = launch("--nproc-per-node 3", worker);
  const pids = (await job.recorded(3)).map(({ pid }) => pid);
  job.child.kill("SIGUSR2");
  const { status, report } = await job.result();
  expect(status).toBe(1);
  expect(report).toContain(
    `the job failed: rank 1 on ${hostname()} (pid ${pids[1]}) exited with code 1`,
  );
  expect(report).toMatch(/RangeError: out of widgets\n.*at .*explode/);
  expect(report).not.toContain("clumsy");
  expect(pids.filter(isAlive)).toEqual([]);
});

test.each([
  ["echo 'no space left' >&2; exit 7", 7, /exited with code 7\n.*no space left$/],
  ["kill -KILL $$", 137, /was killed by SIGKILL$/],
  [
    `echo '{"message":{"message":"short","extraInfo":{"py_callstack":"Traceback: long"}}}' > $TORCHELASTIC_ERROR_FILE; exit 1`,
    1,
    /code 1\n.*Traceback: long$/,
  ],
  ["echo '{' > $TORCHELASTIC_ERROR_FILE; echo fallback >&2; exit 1", 1, /fallback$/],
])("a program that does `%s` is explained", async (shell, status, report) => {
  const result = await new Program(runCommand("", "sh", "-c", shell)).result();
  expect(result).toMatchObject({ status, report: expect.stringMatching(report) });
});

test("a program that cannot be started is explained", async () => {
  const program = join(tempDir(), "program");
  writeFileSync(program, "#!/absent/interpreter\n", { mode: 0o755 });
  const report = expect.stringMatching(/rank 0 on .* could not be started: .*ENOENT/);
  expect(await run("", program)).toMatchObject({ status: 127, report });
});

test("the cause is reported even when a bystander exits first", async () => {
  const worker = script(`
    process.on("SIGUSR2", () => {
      if (rank === 0) ${PEER_LOST}
      setTimeout(() => { throw new Error("the real cause"); }, 400);
    });
    console.log("{}");
    ${IDLE}`);
  const job = launch("--nproc-per-node 2", worker);
  await job.recorded(2);
  job.child.kill("SIGUSR2");
  expect((await job.result()).report).toMatch(
    /^\[rankwise\] the job failed: rank 1 .*\n.*the real cause/,
  );
});

test("errors that a worker handled, or that its children threw, are not its cause of death", async () => {
  const child = script(`throw new Error("the child's");`);
  const worker = script(`
    import { fork } from "node:child_process";
    process.on("uncaughtException", () => {
      fork(${JSON.stringify(child)}, { silent: true }).on("exit", () => process.exit(3));
    });
    setImmediate(() => { throw new Error("handled"); });`);
  expect((await run("", worker)).report).toMatch(/exited with code 3$/);
});

test("a restart starts every worker again, on an empty store", async () => {
  const env = { FAIL_FIRST_ATTEMPT: "1" };
  const flags = "--nproc-per-node 2 --max-restarts 3";
  const { status, records, report } = await run(flags, fixture("describe.js"), { env });
  expect(status).toBe(0);
  expect(report).toMatch(/^\[rankwise\] restart 1 of 3: rank 1 /);
  const restarted = records.filter((record) => record.TORCHELASTIC_RESTART_COUNT === "1");
  expect(new Set(restarted.map(({ arrival }) => arrival))).toEqual(new Set([1, 2]));
});

test("restarts run out", async () => {
  const command = runCommand(
    "--max-restarts 2",
    "sh",
    "-c",
    "echo $TORCHELASTIC_RESTART_COUNT; exit 5",
  );
  expect(await new Program(command).result()).toMatchObject({
    status: 5,
    stdout: "[rank 0] 0\n[rank 0] 1\n[rank 0] 2\n",
  });
});

test.each([
  [[0, 0], 0, /the survivors have finished$/],
  [[0, 4], 4, /the job failed: rank 2 /],
  [[4, 4], 137, /the job failed: rank 0 /],
])(
  "under --on-failure continue, survivors that exit with %j give %i",
  async (codes, status, report) => {
    const worker = script(`
    process.on("SIGUSR2", () => process.exit(${JSON.stringify(codes)}[rank - 1]));
    console.log(JSON.stringify({ rank, pid: process.pid }));
    ${IDLE}`);
    const job = launch("--nproc-per-node 3 --on-failure continue", worker);
    const [victim] = await job.recorded(3);
    process.kill(victim.pid, "SIGKILL");
    await job.said(`lost: rank 0 on ${hostname()} (pid ${victim.pid}) was killed by SIGKILL`);
    job.child.kill("SIGUSR2");
    expect(await job.result()).toMatchObject({ status, report: expect.stringMatching(report) });
  },
);
