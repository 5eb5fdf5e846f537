// Rankwise jobs under torchrun and both MPIs, and a PyTorch job under `rankwise run`.
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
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

test("a PyTorch Gloo job restarts under rankwise run, which shows the culprit's traceback", async () => {
  const env = {
    PYTHON_EXEC: outsideProgram("python", "pytorch"),
    RANKWISE_TOKEN: "of no use to it",
  };
  const result = await run("--nproc_per_node 2 --max_restarts 1", fixture("sum.py"), { env });
  expect(result, result.stderr).toMatchObject({ status: 0, records: sums(2, { restarts: "1" }) });
  expect(result.report).toMatch(/restart 1 of 1: rank 1 .*\n.*Traceback[^]*ValueError: the first/);
});
