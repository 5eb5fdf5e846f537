// The last screen of a job that has failed: who was at fault, why and where.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { once } from "node:events";
import { join } from "node:path";
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { fixture, IDLE, launch, Program, run, runCommand, script, tempDir } from "./harness.js";

const isLinux = process.platform === "linux";

const faulty = (flags, fault, env = {}) =>
  new Program(runCommand(flags, fixture("faulty.js"), fault), { env }).result();

test("a mismatch is told once, with the rank that differs first, and is in every log", async () => {
  const dir = tempDir();
  const { status, stderr } = await faulty(`--nproc-per-node 3 --log-dir ${dir}`, "mismatch");
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /^.*logs are in.*\n.*the job failed: rank 2 .*\n.*ERR_DIST_MISMATCH[^]*at Object.mismatch /,
  );
  expect(stderr.match(/disagree/g)).toHaveLength(1);
  const log = join(dir, readdirSync(dir)[0], "attempt_0/2/stderr.log");
  expect(readFileSync(log, "utf8")).toContain("disagree");
});

test("the rank that differs comes first even if the program catches the error", async () => {
  const { report } = await faulty("--nproc-per-node 3", "mismatch", { CATCHES: "1" });
  expect(report).toMatch(/^\[rankwise\] the job failed: rank 2 /);
});

test.runIf(isLinux)(
  "every launcher shows the stacks of ranks that spin, block and wait",
  async () => {
    const flags = `--nnodes 2 --master-port ${await freePort()} --nproc-per-node 2 --node-rank`;
    const nodes = [0, 1].map((node) => faulty(`${flags} ${node}`, "stuck"));
    for (const { status, stderr } of await Promise.all(nodes)) {
      expect(status).toBe(1);
      expect(stderr).toMatch(/the job failed: rank 1 .* was stuck.*\n.*at .*spin .*faulty.js:\d+/);
      expect(stderr).toMatch(/rank 2 .* was stuck.*\n.*at .*block .*faulty.js:\d+/);
      expect(stderr).toMatch(/rank 3 .* was stuck, idle.*\n.*at async .*wait .*\n.*at async main /);
      expect(stderr.match(/ERR_DIST_TIMEOUT/g)).toHaveLength(1);
      expect(stderr).not.toContain("Debugger");
    }
  },
);

test.runIf(isLinux)(
  "nobody can connect to where stacks are asked for, and users keep their inspector",
  async () => {
    const port = await freePort();
    const worker = script(`
    import inspector from "node:inspector";
    import { createServer } from "node:net";
    const [, host] = /--inspect-port=([^:]+)/.exec(fs.readFileSync("/proc/self/cmdline", "utf8"));
    inspector.open(${port});
    const server = createServer().listen(0, host, () => console.log(JSON.stringify(server.address())));`);
    const job = launch("", worker);
    const [{ address, port: unreachable }] = await job.recorded(1);
    await expect(once(connect(unreachable, address), "connect")).rejects.toThrow("ENETUNREACH");
    await job.said(`Debugger listening on ws://127.0.0.1:${port}/`);
  },
);

test("errors that the report has no room for, or no part in, are printed before it", async () => {
  const worker = script(`
    process.on("SIGUSR2", () => { if (rank === 0) throw new Error("the cause"); });
    process.on("SIGTERM", () => { throw new Error("a clumsy exit"); });
    console.log("{}");
    ${IDLE}`);
  const job = launch("--nproc-per-node 2", worker);
  await job.recorded(2);
  job.child.kill("SIGUSR2");
  const { stderr } = await job.result();
  expect(stderr).toMatch(
    /^\[rank 1\] Error: a clumsy exit\n[^]*the job failed: rank 0 .*\n.*the cause/,
  );
  expect(stderr.match(/the cause/g)).toHaveLength(1);
});

test("a syntax error is reported with its place", async () => {
  expect((await run("", script("let = = 1;"))).report).toMatch(/worker.mjs:2\n.*let = = 1/);
});

test("top-level await in a CommonJS project's main.ts gets the fix", async () => {
  const dir = tempDir();
  writeFileSync(join(dir, "package.json"), '{ "type": "commonjs" }');
  writeFileSync(join(dir, "main.ts"), 'import "node:fs";\nawait 0;');
  const { report } = await run("", join(dir, "main.ts"), { cwd: fixture(".") });
  expect(report).toMatch(/name it \.mts .*$/);
});
