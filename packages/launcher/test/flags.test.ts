// What the flags of `rankwise run` mean, and the messages for those that make no sense.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { cpuQuota } from "../lib/cli/devices.js";
import { fixture, Program, run, runCommand, tempDir } from "./harness.js";
import { parseJob } from "./parse.js";

const parse = (flags, script = fixture("describe.js"), env = {}) =>
  parseJob([...flags.split(" "), script], env);

test.each(["-", "_"])("every flag is understood when spelled with %s", (separator) => {
  const flags =
    "--nnodes 2:3 --nproc-per-node 4 --node-rank 1 --master-addr a --master-port 1 --rdzv-backend c10d " +
    "--rdzv-endpoint [::1]:7 --rdzv-id x --rdzv-conf join_timeout=1.5,is_host=false --local-addr b " +
    "--max-restarts 2 --role r --log-dir d --local-ranks-filter 0,2 --shutdown-timeout 0.5 " +
    "--on-failure continue --inspect-rank 5 --inspect-port 9";
  expect(parse(flags.replaceAll(/(?<=\w)-/g, separator))).toMatchObject({
    programs: [{ nprocs: 4, role: "r" }],
    runId: "x",
    localAddr: "b",
    maxRestarts: 2,
    onFailure: "continue",
    shutdownTimeoutMs: 500,
    inspect: { rank: 5, port: 9 },
    output: { logDir: "d", localRanksShown: [0, 2] },
    rendezvous: {
      minNodes: 2,
      maxNodes: 3,
      host: "::1",
      port: 7,
      joinTimeoutMs: 1500,
      isHost: false,
    },
  });
});

test.each([
  ["--nnodes 1", { host: "127.0.0.1", port: 0 }],
  ["--standalone --master-addr a --master-port 1", { host: "127.0.0.1", port: 0 }],
  ["--rdzv-backend c10d --rdzv-endpoint localhost:0", { host: "localhost", port: 0 }],
  ["--nnodes 2 --master-addr a", { host: "a", port: 29500, nodeRank: 0, isHost: true }],
  ["--nnodes 2 --node-rank 1 --rdzv-endpoint a:5", { port: 5, nodeRank: 1, isHost: false }],
  ["--nnodes 2 --rdzv-endpoint a", { host: "a", port: 29400, isHost: undefined }],
])("%s meets at the right place", (flags, rendezvous) => {
  expect(parse(flags).rendezvous).toMatchObject(rendezvous);
});

test("PET_ variables stand in for flags", () => {
  const env = { PET_NPROC_PER_NODE: " 3", PET_MAX_RESTARTS: "5", PET_STANDALONE: "1" };
  expect(parse("--max_restarts 1 --master-port 1", undefined, env)).toMatchObject({
    programs: [{ nprocs: 3 }],
    maxRestarts: 1,
    rendezvous: { port: 0 },
  });
});

test("torchrun's rarer flags work, or cost a warning", async () => {
  const flags =
    "--nproc-per-node 2 --monitor_interval=5 --rdzv-conf constructor=1 --virtual-local-rank " +
    "--local-ranks-filter 1 --log-line-prefix-template ${role_name}$rank$$$other:";
  const command = runCommand(flags, "sh", "-c", "echo $LOCAL_RANK $CUDA_VISIBLE_DEVICES");
  expect(
    await new Program(command, { env: { CUDA_VISIBLE_DEVICES: "4, 6" } }).result(),
  ).toMatchObject({
    status: 0,
    stdout: "default1$$other:0 6\n",
    report: expect.stringMatching(/--monitor-interval is ignored.*\n.*no use for constructor/),
  });
});

const V1 = { cgroup: "2:cpuset:/x\n1:cpu,cpuacct:/pod/app", mount: "cgroup cgroup rw,cpu,cpuacct" };
const V2 = { cgroup: "0::/pod/app", mount: "cgroup2 cgroup2 rw" };

test.each([
  [V2, "/", { "pod/cpu.max": "250000 100000", "pod/app/cpu.max": "max 100000" }, 2.5],
  [V2, "/", { "pod/app/cpu.max": "max 100000" }, Infinity],
  [V1, "/", { "pod/app/cpu.cfs_quota_us": "-1", "pod/app/cpu.cfs_period_us": "100000" }, Infinity],
  [V1, "/pod/app", { "cpu.cfs_quota_us": "150000", "cpu.cfs_period_us": "50000" }, 3],
])("cgroups %j, mounted from %s with %j, allow %d CPUs", ({ cgroup, mount }, root, files, cpus) => {
  const dir = tempDir();
  const mountinfo = `37 36 0:33 ${root} ${dir} rw shared:1 - ${mount}`;
  for (const [path, text] of Object.entries({ ...files, cgroup, mountinfo })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), `${text}\n`);
  }
  expect(cpuQuota(dir)).toBe(cpus);
});

test.each([
  ["-m --no-python", "cannot go with --no-python"],
  ["--node-rank=", "--node-rank"],
  ["--signals-to-handle SIGKILL", "SIGKILL"],
  ["--rdzv", "unknown option '--rdzv'"],
  ["--nonsense", "unknown option '--nonsense'"],
  ["--nproc-per-node 0", /--nproc-per-node.*above 0, auto, cpu or gpu/],
  ["--nproc-per-node 1.5", "--nproc-per-node"],
  ["--nnodes 3:2", /--nnodes.*MIN <= MAX/],
  ["--master-port 65536", "--master-port"],
  ["--max-restarts -1", "--max-restarts"],
  ["--shutdown-timeout soon", "seconds"],
  ["--rdzv-backend etcd", /etcd.*static, c10d/],
  ["--rdzv-endpoint fe80::1", "[IPV6]:PORT"],
  ["--rdzv-conf timeout", "KEY=VALUE"],
  ["--rdzv-conf keep_alive_interval=0", "more than 0"],
  ["--tee 4", "--tee"],
  ["--nnodes 2 --node-rank 2", "--node-rank 2 must be below --nnodes 2"],
  ["--nnodes 2 --master-port 0", "not port 0"],
  ["--nnodes 2 --standalone", "--standalone is for one node"],
  ["--nnodes 1:2 --rdzv-backend static", "needs --rdzv-backend c10d"],
  ["--nproc-per-node 2 --inspect-rank 2", "--inspect-rank 2 is not among the 2 ranks"],
  ["--no-node", "is not executable"],
  ["--no_python", "is not executable"],
])("%s is refused", (flags, message) => {
  expect(() => parse(flags)).toThrow(message);
});

test("a debugger needs Node", () => {
  expect(() => parse("--inspect-rank 0", "sh")).toThrow("--inspect-rank needs a Node script");
});

test.each([
  ["absent.js", "cannot find the script absent.js"],
  ["absent-program", "cannot find the program absent-program"],
])("the command says in one line that there is no %s", async (script, message) => {
  expect(await run("", script)).toMatchObject({
    status: 1,
    stderr: `[rankwise] error: ${message}\n`,
  });
});
