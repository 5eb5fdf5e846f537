// Rankwise jobs under torchrun, both MPIs and Slurm, and a PyTorch job under `rankwise run`.
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { startSlurm } from "rankwise-test-utils/slurm";
import { fixture, Program, run, sums } from "./harness.js";

const job = [process.execPath, fixture("sum.js")];

test("a Rankwise job restarts under torchrun, whose store keeps the first attempt's keys", async () => {
  const flags = `--nproc-per-node 3 --max-restarts 1 --master-port ${await freePort()} --no-python`;
  const command = [outsideProgram("torchrun", "pytorch"), ...flags.split(" "), ...job];
  const env = { FAIL_FIRST_ATTEMPT: "1", RANKWISE_TOKEN: "for the data connections" };
  const result = await new Program(command, { env }).result();
  expect(result, result.stderr).toMatchObject({ status: 0, records: sums(3, { restarts: "1" }) });
});

test.each([
  ["ompi", "--allow-run-as-root --oversubscribe -n 3 -x MASTER_ADDR -x MASTER_PORT"],
  ["mpich", "-hosts 127.0.0.1 -n 3"],
])("a Rankwise job runs under %s's mpirun", async (mpi, flags) => {
  const command = [outsideProgram("mpirun", mpi), ...flags.split(" "), ...job];
  const env = { MASTER_ADDR: "127.0.0.1", MASTER_PORT: `${await freePort()}` };
  const result = await new Program(command, { env }).result();
  expect(result, result.stderr).toMatchObject({ status: 0, records: sums(3) });
});

test.each([
  ["prterun", "ompi", "--allow-run-as-root --map-by :OVERSUBSCRIBE -n 2", "PMIX_RANK"],
  ["mpiexec", "mpich", "-hosts 127.0.0.1 -pmi-port -n 2", "PMI_ID"],
])("under %s, which gives no size, a job needs WORLD_SIZE", async (program, mpi, flags, name) => {
  const command = [outsideProgram(program, mpi), ...flags.split(" "), ...job];
  const refused = await new Program(command).result();
  expect(refused.records).toEqual([]);
  expect(refused.stderr).toMatch(new RegExp(`WORLD_SIZE.* not set, though ${name} is`));

  const env = { WORLD_SIZE: "2", MASTER_ADDR: "127.0.0.1", MASTER_PORT: `${await freePort()}` };
  const result = await new Program(command, { env }).result();
  expect(result, result.stderr).toMatchObject({ status: 0, records: sums(2) });
});

test("under Slurm, srun's tasks are one group, and a script or a shell is alone or told to use srun", async () => {
  const slurm = await startSlurm();
  const env = { MASTER_ADDR: "127.0.0.1", MASTER_PORT: "29500" };
  const submit = (words, options?) =>
    new Program(slurm.command([...words.split(" "), ...job]), options).result();
  const impatient = `
    import { initProcessGroup } from "@rankwise/core";
    import { glooTcp } from "@rankwise/gloo-tcp";
    await initProcessGroup({ backend: glooTcp(), timeoutMs: 3000 });`;

  const [step, shell, script, scriptOfTwo] = await Promise.all([
    submit("salloc -n 3 srun --preserve-env -n 2", { env }),
    submit("salloc -n 2"),
    slurm.batch([], job),
    slurm.batch(
      [
        "-n",
        "2",
        "--chdir",
        fixture(""),
        "--export",
        "ALL,MASTER_ADDR=127.0.0.1,MASTER_PORT=29501",
      ],
      [process.execPath, "--input-type=module", "-e", impatient],
    ),
  ]);
  expect(step, step.stderr).toMatchObject({ status: 0, records: sums(2) });
  expect(shell, shell.stderr).toMatchObject({ status: 0, records: sums(1) });
  expect(shell.stderr).toMatch(/a group of one.*"srun/);
  expect(JSON.parse(script)).toMatchObject(sums(1)[0]);
  expect(scriptOfTwo).toMatch(/^rankwise: rank 0 is waiting .*"srun[^]*did not join .*"srun/m);
});

test("a PyTorch Gloo job restarts under rankwise run, which shows the culprit's traceback", async () => {
  const env = {
    PYTHON_EXEC: outsideProgram("python", "pytorch"),
    RANKWISE_TOKEN: "of no use to it",
  };
  const result = await run("--nproc_per_node 2 --max_restarts 1", fixture("sum.py"), { env });
  expect(result, result.stderr).toMatchObject({ status: 0, records: sums(2, { restarts: "1" }) });
  expect(result.report).toMatch(/restart 1 of 1: rank 1 .*\n.*Traceback[^]*ValueError: the first/);
});
