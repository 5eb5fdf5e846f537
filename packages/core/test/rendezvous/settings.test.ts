// Which rank, size and address a process takes from its options and its environment.
import { HashStore } from "@rankwise/store";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { readSettings } from "../../lib/rendezvous/settings.js";
import { errorOf, meet } from "./harness.js";

const MASTER = { MASTER_ADDR: "localhost", MASTER_PORT: "29500" };
const TORCHRUN = { RANK: "1", WORLD_SIZE: "4", ...MASTER };
const ONE_TASK = { SLURM_PROCID: "0", SLURM_NTASKS: "1", SLURM_LOCALID: "0" };

function useEnvironment(variables: object) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}
afterEach(() => void vi.unstubAllEnvs());

test.each([
  ["torchrun", { RANK: "3", WORLD_SIZE: "4", LOCAL_RANK: "1" }, 1],
  [
    "Open MPI",
    { OMPI_COMM_WORLD_RANK: "3", OMPI_COMM_WORLD_SIZE: "4", OMPI_COMM_WORLD_LOCAL_RANK: "1" },
    1,
  ],
  ["MPICH", { PMI_RANK: "3", PMI_SIZE: "4", MPI_LOCALRANKID: "1" }, 1],
  ["Slurm", { SLURM_PROCID: "3", SLURM_NTASKS: "4", SLURM_LOCALID: "1" }, 1],
  ["mpiexec -pmi-port", { PMI_ID: "3", WORLD_SIZE: "4", MPI_LOCALRANKID: "1" }, 1],
  ["prterun", { PMIX_RANK: "3", WORLD_SIZE: " 4\n" }, undefined],
  ["MVAPICH", { MV2_COMM_WORLD_RANK: "3", MV2_COMM_WORLD_SIZE: "4", PMI_ID: "3" }, undefined],
  ["jsrun", { JSM_NAMESPACE_RANK: "3", JSM_NAMESPACE_SIZE: "4", PMIX_RANK: "3" }, undefined],
  ["PALS", { PALS_RANKID: "3", PALS_LOCAL_RANKID: "1", PMIX_RANK: "3", WORLD_SIZE: "4" }, 1],
  ["Flux inside Slurm", { FLUX_TASK_RANK: "3", FLUX_JOB_SIZE: "4", ...ONE_TASK }, undefined],
  ["srun on a Cray", { SLURM_PROCID: "3", SLURM_NTASKS: "4", PALS_RANKID: "3" }, undefined],
  ["srun --mpi=pmix", { SLURM_PROCID: "3", SLURM_NTASKS: "4", PMIX_RANK: "3" }, undefined],
  [
    "srun --preserve-env",
    { SLURM_PROCID: "3", SLURM_NTASKS: "8", SLURM_STEP_NUM_TASKS: "4" },
    undefined,
  ],
  ["an Indexed Job", { JOB_COMPLETION_INDEX: "3", WORLD_SIZE: "4" }, undefined],
  ["torchrun inside Slurm", { RANK: "3", WORLD_SIZE: "4", ...ONE_TASK }, undefined],
])("reads the variables of %s", (_, variables, localRank) => {
  useEnvironment({ ...variables, ...MASTER });
  const location = { kind: "tcp", host: "localhost", port: 29500 };
  expect(readSettings({})).toMatchObject({ rank: 3, size: 4, localRank, location });
});

test("options come before variables", () => {
  useEnvironment(TORCHRUN);
  expect(readSettings({ rank: 7, worldSize: 8, initMethod: "tcp://[::1]:5" })).toMatchObject({
    rank: 7,
    size: 8,
    location: { kind: "tcp", host: "::1", port: 5 },
  });
});

test.each([
  [{}, {}],
  [{ SLURM_PROCID: "0", ...MASTER }, {}],
  [{ SLURM_PROCID: "0", SLURM_NTASKS: "4", WORLD_SIZE: "1" }, {}],
  [{ PMIX_RANK: "0", WORLD_SIZE: "1" }, {}],
  [{ PMI_RANK: "0", PMI_SIZE: "1" }, {}],
  [{ ...TORCHRUN, RANK: "0", WORLD_SIZE: "1" }, {}],
  [{}, { rank: 0, worldSize: 1 }],
])("%j with %j is a group of one that needs no store", async (variables, options) => {
  useEnvironment(variables);
  expect(readSettings(options)).toMatchObject({ location: { kind: "alone" }, hint: undefined });
  const meeting = await meet(options);
  expect(meeting).toMatchObject({ rank: 0, size: 1, localRank: 0, localAddress: "127.0.0.1" });
  expect(await meeting.exchange("key", "mine")).toEqual(["mine"]);
  await meeting.finish();
});

test.each([
  ["a launcher that sets only LOCAL_RANK", { LOCAL_RANK: "1" }, "but not RANK"],
  ["salloc's shell", { SLURM_NTASKS: "4" }, "start the job's 4 tasks with \"srun"],
  [
    "salloc's interactive step",
    {
      ...ONE_TASK,
      SLURM_NTASKS: "4",
      SLURM_STEP_ID: "4294967290",
      SLURM_STEP_NUM_TASKS: "1",
      SLURM_PTY_PORT: "1",
    },
    "srun",
  ],
  [
    "mpirun with an inherited RANK",
    { ...TORCHRUN, RANK: "0", WORLD_SIZE: "1", OMPI_COMM_WORLD_RANK: "1" },
    "OMPI_COMM_WORLD_RANK is 1",
  ],
])("under %s, a group of one says that it is one", async (_, variables, phrase) => {
  useEnvironment(variables);
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  await (await meet({})).finish();
  expect(write.mock.calls.join()).toContain("this process is a group of one");
  expect(write.mock.calls.join()).toContain(phrase);
});

test.each([
  ...["PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"].map((name) => [
    { [name]: "0", ...MASTER },
    {},
    `: WORLD_SIZE is not set, though ${name} is`,
  ]),
  [{ PMIX_RANK: "0", PRTE_LAUNCHED: "1", ...ONE_TASK }, {}, "though PMIX_RANK is"],
  [{ PMI_ID: "0", ...ONE_TASK }, {}, "though PMI_ID is"],
  [{ SLURM_PROCID: "0", SLURM_NTASKS: "2" }, {}, "start the job's 2 tasks with \"srun"],
  [{ RANK: "0" }, {}, "WORLD_SIZE, MASTER_ADDR, MASTER_PORT are not set"],
  [MASTER, {}, "RANK, WORLD_SIZE are not set"],
  [{ ...TORCHRUN, MASTER_PORT: "" }, {}, ": MASTER_PORT is not set"],
  [{ SLURM_PROCID: "1", ...MASTER }, {}, ": SLURM_NTASKS is not set"],
  [{}, { rank: 1, initMethod: "file:///meet" }, ": WORLD_SIZE is not set"],
  [{ ...TORCHRUN, RANK: "4" }, {}, "RANK must be an integer from 0 to 3, not 4"],
  [{ ...TORCHRUN, RANK: "1.5" }, {}, "RANK must be an integer from 0 to 3, not '1.5'"],
  [{ ...TORCHRUN, WORLD_SIZE: "0" }, {}, "WORLD_SIZE must be"],
  [{ ...TORCHRUN, LOCAL_RANK: "-1" }, {}, "LOCAL_RANK must be"],
  [{ ...TORCHRUN, MASTER_PORT: "65536" }, {}, "MASTER_PORT must be"],
  [{ ...TORCHRUN, MASTER_ADDR: "localhost:29500" }, {}, "MASTER_ADDR must be"],
  [{ ...TORCHRUN, RANKWISE_LOCAL_ADDR: "0.0.0.0" }, {}, "RANKWISE_LOCAL_ADDR must be"],
  [{ PMI_RANK: "x", PMI_SIZE: "2", ...MASTER }, {}, "PMI_RANK must be"],
  [{}, { rank: "0", worldSize: 2 }, "rank must be"],
  [{}, { rank: 0, worldSize: NaN }, "worldSize must be"],
  [{}, { initMethod: "tcp://localhost" }, "initMethod must be"],
  [{}, { initMethod: "file://relative/path" }, "initMethod must be"],
  [{}, { initMethod: "reddis://user:secret@localhost" }, "not 'reddis://***@localhost'"],
  [{}, { initMethod: "tcp://localhost:1?rank=0" }, "takes no query"],
  [{}, { store: null }, "store must be a Store"],
  [{}, { store: new HashStore(), initMethod: "env://" }, "not both"],
])("refuses %j with %j", async (variables, options, phrase) => {
  useEnvironment(variables);
  const error = await errorOf(meet(options));
  expect(error.code).toBe("ERR_DIST_INVALID_ARGUMENT");
  expect(error.message).toContain(phrase);
});
