// Jobs of several programs, on one node and on several, in which a shell script stands for Python.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { fixture, IDLE, Program, runCommand, script, tempDir } from "./harness.js";
import { parseJob } from "./parse.js";

const describe = fixture("describe.js");

/** A program that the launcher does not take for Node. It gives `worker` the argument "shell". */
function shell(worker = describe, name = "worker.sh") {
  const path = join(tempDir(), name);
  const body = `#!/bin/sh\nexec "${process.execPath}" "${worker}" shell "$@"\n`;
  writeFileSync(path, body, { mode: 0o755 });
  return path;
}

/** Starts `rankwise run` with `line`, in which each key of `scripts` stands for its path. */
function start(line, scripts = {}, env = {}) {
  const paths = { NODE: describe, SHELL: shell(), ...scripts };
  const words = line.split(" ").map((word) => paths[word] ?? word);
  return new Program(runCommand("", ...words), { env });
}

const column = (records, name) => records.map((record) => record[name] ?? "-").join(" ");

test("ranks follow the command line, and each program has its own flags and arguments", async () => {
  const { status, records } = await start(
    "--multi-program --role a --nproc-per-node 2 SHELL --tee : --nproc_per_node=2 --role=b NODE a:b :: : NODE -- --role",
  ).result();
  expect(status).toBe(0);
  expect(column(records, "args")).toBe("shell,--tee shell,--tee a:b,:: a:b,:: --,--role");
  for (const name of ["RANK", "LOCAL_RANK"]) expect(column(records, name)).toBe("0 1 2 3 4");
  for (const name of ["WORLD_SIZE", "LOCAL_WORLD_SIZE"])
    expect(column(records, name)).toBe("5 5 5 5 5");
  expect(column(records, "ROLE_NAME")).toBe("a a b b a");
  expect(column(records, "ROLE_RANK")).toBe("0 1 0 1 2");
  expect(column(records, "ROLE_WORLD_SIZE")).toBe("3 3 2 2 3");
});

test("without --multi-program, a colon is an argument", async () => {
  expect((await start("NODE : x :").result()).records).toMatchObject([{ args: [":", "x", ":"] }]);
});

test("PET_ variables are the job's and the first program's", async () => {
  const env = { PET_NPROC_PER_NODE: "2", PET_ROLE: "r", PET_MAX_RESTARTS: "1" };
  const { records } = await start("--multi_program NODE : NODE", {}, env).result();
  expect(column(records, "ROLE_NAME")).toBe("r r r");
});

test.each([
  "--no-node JS : NODE",
  "--no-python JS : NODE",
  "NODE : --no_node JS",
  "NODE : --no-python JS",
])("%s runs one script as a program", async (line) => {
  const scripts = { JS: shell(describe, "shell.js") };
  const { records } = await start(`--multi-program ${line}`, scripts).result();
  expect(column(records, "args").trim()).toBe("shell");
});

test.each([
  [": NODE", 'program 1: there is no script before the first ":"'],
  ["NODE :", 'program 2: there is no script after the last ":"'],
  ["NODE : : NODE", 'program 2: there is no script between two ":"'],
  ["NODE : --role a : NODE", "program 2: there is no script after its flags"],
  ["NODE : NODE : absent.py", "program 3: cannot find the script absent.py"],
  ["NODE : --max_restarts=1 NODE", "program 2: --max-restarts is a flag of the whole job"],
  ["NODE : -t 3 NODE", "program 2: --tee is a flag of the whole job"],
  ["NODE : --standalone NODE", "program 2: --standalone is a flag of the whole job"],
  ["NODE : --nonsense NODE", "program 2: unknown option '--nonsense'"],
  ["NODE : --nproc-per-node 0 NODE", "program 2: option '--nproc-per-node <n>' argument '0'"],
  ["--inspect-rank 1 NODE : sh", "--inspect-rank needs a Node script, and sh is not one"],
  [
    "--inspect-rank 0 --nnodes 2 sh : NODE",
    "--inspect-rank needs a Node script, and sh is not one",
  ],
  ["--inspect-rank 2 NODE : NODE", "--inspect-rank 2 is not among the 2 ranks"],
])("%s is refused before any worker starts", (line, message) => {
  const words = line.split(" ").map((word) => (word === "NODE" ? describe : word));
  expect(() => parseJob(["--multi-program", ...words])).toThrow(message);
});

test("a crash restarts all programs, and each keeps its own files", async () => {
  const dir = tempDir();
  const line = `--multi-program --max-restarts 1 --log-dir ${dir} --redirects 0:1 SHELL : NODE`;
  const { status, records, report } = await start(line, {}, { FAIL_FIRST_ATTEMPT: "1" }).result();
  expect(status).toBe(0);
  expect(report).toMatch(/restart 1 of 1: rank 1 .*\n.*Error: the first attempt fails/);
  expect(column(records, "RANK")).toBe("1 1");
  const read = (path) => JSON.parse(readFileSync(join(dir, readdirSync(dir)[0], path), "utf8"));
  expect(read("attempt_0/1/error.json").message.message).toContain("the first attempt fails");
  expect(read("attempt_1/0/stdout.log").args).toEqual(["shell"]);
});

test("under --on-failure continue, one program outlives another", async () => {
  const line = "--multi-program --on-failure continue false : NODE";
  const scripts = { NODE: script("console.log(JSON.stringify({ rank }));") };
  expect(await start(line, scripts).result()).toMatchObject({
    status: 0,
    records: [{ rank: 1 }],
    report: expect.stringContaining("lost: rank 0"),
  });
});

test("a replacement runs the program of the worker that it replaces", async () => {
  const worker = script(`
    fs.appendFileSync(env.RANKWISE_EVENT_FILE, JSON.stringify({ event: "joined", member: "m" + process.pid }) + "\\n");
    console.log(JSON.stringify({ rank, pid: process.pid, args: process.argv.slice(2), ...env }));
    ${IDLE}`);
  const line = "--multi-program --on-failure replace --max-restarts 1 NODE : --role b SHELL x";
  const job = start(line, { NODE: worker, SHELL: shell(worker) });
  process.kill((await job.recorded(2))[1].pid, "SIGKILL");
  expect(await job.recorded(1, (record) => record.RANKWISE_JOIN)).toMatchObject([
    { rank: 1, args: ["shell", "x"], ROLE_NAME: "b", ROLE_RANK: "0" },
  ]);
});

test("--inspect-rank holds a rank of a later program", async () => {
  const job = start("--multi-program --inspect-rank 1 --inspect-port 0 true : NODE");
  await job.said("[rank 1] Debugger listening on ws://127.0.0.1:");
});

test.each([
  ["NODE : NODE", undefined, "1 1", /^\w{64} \w{64}$/],
  ["NODE : SHELL", undefined, "- -", /^- -$/],
  ["NODE : SHELL", "mine", "- -", /^mine mine$/],
])(
  "the store of %s with the token %s is as guarded as it can be",
  async (line, token, auth, tokens) => {
    const job = start(`--multi-program ${line}`, {}, { RANKWISE_TOKEN: token });
    const { records } = await job.result();
    expect(column(records, "RANKWISE_STORE_AUTH")).toBe(auth);
    expect(column(records, "RANKWISE_TOKEN")).toMatch(tokens);
  },
);

/** Starts a static job with a launcher for each line. */
async function nodes(lines, env = {}) {
  const port = await freePort();
  const shared = `--multi-program --nnodes ${lines.length} --master-port ${port}`;
  const jobs = lines.map((line, rank) => start(`${shared} --node-rank ${rank} ${line}`, {}, env));
  return { port, jobs };
}

test("on several nodes, ranks go node by node and roles count across them", async () => {
  const { jobs } = await nodes([
    "--role a SHELL : --role b --nproc-per-node 2 NODE",
    "--inspect-rank 4 --role b NODE : --role a SHELL",
  ]);
  const results = await Promise.all(jobs.map((job) => job.result()));
  const records = results.flatMap((result) => result.records);
  expect(column(records, "RANK")).toBe("0 1 2 3 4");
  expect(column(records, "LOCAL_RANK")).toBe("0 1 2 0 1");
  expect(column(records, "LOCAL_WORLD_SIZE")).toBe("3 3 3 2 2");
  expect(column(records, "ROLE_RANK")).toBe("0 0 1 2 1");
  expect(column(records, "ROLE_WORLD_SIZE")).toBe("2 3 3 3 2");
  expect(results[1].report).toContain("--inspect-rank 4 has no effect");
});

test.each([
  ["NODE", "SHELL"],
  ["SHELL", "NODE"],
])(
  "with a token, %s coordinates %s through an open store, and its own stays guarded",
  async (...lines) => {
    const { port, jobs } = await nodes(lines, { RANKWISE_TOKEN: "mine", STAY_UNTIL_SIGUSR2: "1" });
    const records = (await Promise.all(jobs.map((job) => job.recorded(1)))).flat();
    expect(column(records, "RANKWISE_STORE_AUTH")).toBe("- -");
    expect(column(records, "RANKWISE_TOKEN")).toBe("mine mine");
    await expect(TcpStore.connect({ port })).rejects.toMatchObject({ code: "ERR_STORE_AUTH" });
    for (const job of jobs) job.child.kill("SIGUSR2");
    expect(await Promise.all(jobs.map((job) => job.exited))).toEqual([0, 0]);
  },
);

test("an elastic job's store is open only while a node that is not all Node is in it", async () => {
  const flags = `--nnodes 1:2 --master-port ${await freePort()} --rdzv-conf last_call_timeout=0`;
  const env = { RANKWISE_TOKEN: "mine", STAY_UNTIL_SIGUSR2: "1" };
  const first = start(`${flags} NODE`, {}, env);
  await first.recorded(1);
  const second = start(`${flags} SHELL`, {}, env);
  await Promise.all([first.recorded(2), second.recorded(1)]);
  second.child.kill("SIGTERM");
  expect(column(await first.recorded(3), "RANKWISE_STORE_AUTH")).toBe("1 - 1");
});
