// Starting workers on one host: their variables, their store, and the kinds of script.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { countCpus } from "../lib/cli/devices.js";
import { fixture, launch, Program, run, runCommand, script, tempDir } from "./harness.js";

const describe = fixture("describe.js");

test("workers get torchrun's variables, and all arguments after the script", async () => {
  const flags = "--nproc_per_node=2 --role trainer --rdzv_id job --max-restarts 4 --local-addr ::1";
  const command = runCommand(flags, describe, "--help", "--nnodes", "a b");
  const env = { OMP_NUM_THREADS: undefined };
  const { status, records } = await new Program(command, { env }).result();
  expect(status).toBe(0);
  expect(records).toMatchObject(
    ["0", "1"].map((rank) => ({
      args: ["--help", "--nnodes", "a b"],
      RANK: rank,
      LOCAL_RANK: rank,
      ROLE_RANK: rank,
      WORLD_SIZE: "2",
      LOCAL_WORLD_SIZE: "2",
      ROLE_WORLD_SIZE: "2",
      GROUP_RANK: "0",
      GROUP_WORLD_SIZE: "1",
      ROLE_NAME: "trainer",
      MASTER_ADDR: "127.0.0.1",
      TORCHELASTIC_RESTART_COUNT: "0",
      TORCHELASTIC_MAX_RESTARTS: "4",
      TORCHELASTIC_RUN_ID: "job",
      TORCHELASTIC_USE_AGENT_STORE: "True",
      TORCHELASTIC_ERROR_FILE: expect.stringMatching(`attempt_0/${rank}/error.json$`),
      OMP_NUM_THREADS: "1",
      RANKWISE_LOCAL_ADDR: "::1",
    })),
  );
});

test("two jobs started at once get a port and a token each", async () => {
  const jobs = await Promise.all([0, 1].map(() => run("--nproc-per-node 2", describe)));
  for (const { records } of jobs) {
    expect(new Set(records.map(({ arrival }) => arrival))).toEqual(new Set([1, 2]));
  }
  const [first, second] = jobs.map(({ records }) => records[0]);
  expect(first.RANKWISE_TOKEN).not.toBe(second.RANKWISE_TOKEN);
});

test("the store listens on loopback alone, and only for those with the token", async () => {
  const job = launch("", describe, { env: { STAY_UNTIL_SIGUSR2: "1", RANKWISE_TOKEN: "mine" } });
  const [worker] = await job.recorded(1);
  expect(worker).toMatchObject({ RANKWISE_TOKEN: "mine", RANKWISE_STORE_AUTH: "1" });
  const port = Number(worker.MASTER_PORT);
  await expect(TcpStore.connect({ port, token: "wrong" })).rejects.toMatchObject({
    code: "ERR_STORE_AUTH",
  });
  const elsewhere = TcpStore.connect({ host: "127.0.0.2", port, token: "mine", timeoutMs: 200 });
  await expect(elsewhere).rejects.toMatchObject({ code: "ERR_STORE_TIMEOUT" });
});

test("a given port is used for every attempt, and a busy one is named", async () => {
  const port = await freePort();
  const flags = `--master-port ${port} --max-restarts 1`;
  const { records } = await run(flags, describe, { env: { FAIL_FIRST_ATTEMPT: "0" } });
  expect(records.map(({ MASTER_PORT }) => MASTER_PORT)).toEqual([`${port}`, `${port}`]);

  const busy = await TcpStore.listen({ port });
  const { status, report } = await run(flags, describe).finally(() => busy.close());
  expect(status).toBe(1);
  expect(report).toMatch(new RegExp(`${port}.*EADDRINUSE`));
});

test.each(["--no-python", ""])("any program runs, with an open store (%s)", async (flag) => {
  const shell = 'echo "$RANK of $WORLD_SIZE auth=$RANKWISE_STORE_AUTH token=$RANKWISE_TOKEN"';
  const command = runCommand(`--nproc-per-node 2 ${flag}`, "sh", "-c", shell);
  const { stdout } = await new Program(command, { env: { RANKWISE_STORE_AUTH: "1" } }).result();
  expect(stdout.trim().split("\n").sort()).toEqual([
    "[rank 0] 0 of 2 auth= token=",
    "[rank 1] 1 of 2 auth= token=",
  ]);
});

test("a TypeScript script runs through the project's tsx", async () => {
  const worker = script("enum Kind { Typed = 7 } console.log(Kind.Typed as number);", "worker.mts");
  const { stdout } = await run("", worker, { cwd: dirname(describe) });
  expect(stdout).toBe("[rank 0] 7\n");
});

test("without tsx, Node strips the types or the launcher says what to install", async () => {
  const worker = script("console.log(7 as number);", "worker.mts");
  const env = { NODE_PATH: undefined };
  const { stdout, stderr } = await run("", worker, { cwd: dirname(worker), env });
  expect(stdout + stderr).toMatch(process.features.typescript ? "[rank 0] 7" : "Install tsx");
});

test("--nproc-per-node counts the visible GPUs, or else the cores", async () => {
  const bin = join(tempDir(), "bin");
  mkdirSync(bin);
  const listing = "#!/bin/sh\nprintf 'GPU 0: A\\nGPU 1: B\\nGPU 2: C\\n'";
  writeFileSync(join(bin, "nvidia-smi"), listing, { mode: 0o755 });
  const size = async (kind, CUDA_VISIBLE_DEVICES?) => {
    const command = runCommand(`--nproc-per-node ${kind}`, "/bin/sh", "-c", "echo '{}'");
    const job = new Program(command, { env: { PATH: bin, CUDA_VISIBLE_DEVICES } });
    return (await job.result()).records.length;
  };
  const sizes = [size("gpu"), size("auto", "2,-1,0"), size("auto", ""), size("cpu")];
  expect(await Promise.all(sizes)).toEqual([3, 1, countCpus(), countCpus()]);
});

test("--inspect-rank holds that rank alone for a debugger on loopback", async () => {
  const worker = script("console.log(JSON.stringify({ rank }));");
  const job = launch("--nproc-per-node 2 --inspect-rank 1 --inspect-port 0", worker);
  await job.said("[rank 1] Debugger listening on ws://127.0.0.1:");
  await job.recorded(1);
  job.child.kill("SIGTERM");
  expect((await job.result()).records).toEqual([{ rank: 0 }]);
});
