// Holds the flags of `rankwise run` against torchrun's own parser.
import { execFileSync } from "node:child_process";
import { outsideProgram } from "rankwise-test-utils/outside";
import { beforeAll, expect, test, vi } from "vitest";
import { fixture } from "./harness.js";
import { parseFlags, parseJob } from "./parse.js";

/** A value for each flag that takes one. The test fails when torchrun gains a flag that is not here. */
const SAMPLES = {
  nnodes: "2:3",
  nproc_per_node: "3",
  rdzv_backend: "c10d",
  rdzv_endpoint: "a:1",
  rdzv_id: "job",
  rdzv_conf: "join_timeout=5,close_timeout=5",
  max_restarts: "2",
  monitor_interval: "5",
  start_method: "fork",
  event_log_handler: "console",
  role: "trainer",
  log_dir: "logs",
  redirects: "3",
  tee: "0:1",
  log_line_prefix_template: "${rank}:",
  local_ranks_filter: "0,1",
  duplicate_stdout_filters: "loss",
  duplicate_stderr_filters: "loss",
  node_rank: "1",
  master_addr: "a",
  master_port: "1",
  local_addr: "b",
  logs_specs: "default",
  numa_binding: "node",
  signals_to_handle: "SIGTERM,SIGUSR1",
  shutdown_timeout: "5",
};

const script = fixture("sum.py");
const node0 = ["--nnodes=2", "--master_port=1"];
const LINES = [
  [[...node0, "--rdzv_endpoint=", "--rdzv_conf=", "--local_ranks_filter=", "--log_dir=", script]],
  [[...node0, "--master_addr=[::1]", "--monitor_interval=5", script, "--nnodes", "9", "-m"]],
  [
    [
      "--nnodes",
      " 1: 4",
      "--nproc-",
      " 2 ",
      "--max-r=+3",
      "--rdzv-backend=c10d",
      "--rdzv-e= ::1:7 ",
      script,
    ],
  ],
  [[...node0, "-mr3", "package.train", "--lr", "1"]],
  [[...node0, "--no_python", "--", "sh", "-c", "true"]],
  [[...node0, "train"], { PET_MODULE: "1", PET_STANDALONE: "0", PET_NO_PYTHON: "0" }],
  [[...node0, "--role=a", "sh"], { PET_NO_PYTHON: "1", PET_ROLE: "b", PET_RDZV_ENDPOINT: "" }],
  [[...node0, script], { PET_NPROC_PER_NODE: "4\n", TORCH_ELASTIC_SHUTDOWN_TIMEOUT: "7" }],
].map(([words, env]) => [words, Object.assign({ PYTHON_EXEC: "sh" }, env)]);

let torchrun;

beforeAll(() => {
  // Each of the many uses of an ignored flag gets its warning.
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const args = [fixture("torchrun_parser.py"), JSON.stringify([SAMPLES, LINES])];
  torchrun = JSON.parse(
    execFileSync(outsideProgram("python", "pytorch"), args, { encoding: "utf8", stdio: "pipe" }),
  );
}, 120_000);

test("every spelling, abbreviation and variable of every flag is taken, and means the same", () => {
  const meaning = (words, env) =>
    JSON.stringify(parseFlags([...words, script], env).opts(), (_, value) =>
      typeof value === "function" ? [value(0, "stdout"), value(1, "stderr")] : value,
    );
  expect(torchrun.flags.length).toBeGreaterThan(Object.keys(SAMPLES).length);
  for (const { plain, ways } of torchrun.flags) {
    const expected = meaning(plain, {});
    expect(expected, plain.join(" ")).not.toBe(meaning([], {}));
    for (const way of ways)
      expect(JSON.parse(meaning(...way)), JSON.stringify(way)).toEqual(JSON.parse(expected));
  }
});

test("command lines as people write them give torchrun's job", () => {
  for (const [index, [words, env]] of LINES.entries()) {
    const job = parseJob(words, env);
    const { program, args } = job.programs[0].command;
    expect({ ...job, command: [program, ...args] }, words.join(" ")).toMatchObject(
      torchrun.jobs[index],
    );
  }
});
