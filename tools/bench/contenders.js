// The libraries that are measured, and the command that starts the ranks of each.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { outsidePrefix, outsideProgram } from "../outside/index.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const LAUNCHER = path("../node_modules/@rankwise/launcher/bin/rankwise.js");
const launchFlags = (ranks) => ["--standalone", `--nproc-per-node=${ranks}`];

const rankwise =
  (style) =>
  ({ ranks, transport }, args) => ({
    program: process.execPath,
    args: [
      LAUNCHER,
      "run",
      ...launchFlags(ranks),
      path("rankwise/rank.js"),
      ...args,
      transport,
      style,
    ],
  });

function compileMpi(environment, folder) {
  const prefix = outsidePrefix(environment);
  const program = join(folder, environment);
  const library = [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`, "-lmpi"];
  const flags = ["-O2", "-Wall", "-Werror", "-o", program];
  execFileSync(process.env.CC ?? "cc", [path("peers/mpi.c"), ...flags, ...library]);
  return program;
}

/** Each `command` takes the session, the rank program's arguments, and a scratch folder. */
export const CONTENDERS = {
  sync: { title: "Rankwise Sync", color: "#0b5fd6", command: rankwise("sync") },
  awaited: { title: "Rankwise awaited", color: "#6fb1ff", command: rankwise("awaited") },
  openmpi: {
    title: "Open MPI",
    color: "#e07b00",
    command: ({ ranks, transport }, args, folder) => ({
      program: outsideProgram("mpirun", "ompi"),
      args: [
        "--allow-run-as-root",
        "--oversubscribe",
        "-n",
        `${ranks}`,
        compileMpi("ompi", folder),
        ...args,
      ],
      env: {
        OMPI_MCA_pml: "ob1",
        OMPI_MCA_btl: transport === "shm" ? "self,sm" : "self,tcp",
        OMPI_MCA_btl_tcp_if_include: "lo",
      },
    }),
  },
  mpich: {
    title: "MPICH",
    color: "#2a9d58",
    command({ ranks, transport }, args, folder) {
      if (transport !== "shm") throw new Error("MPICH is measured over shared memory only");
      return {
        program: outsideProgram("mpiexec", "mpich"),
        args: ["-hosts", "127.0.0.1", "-n", `${ranks}`, compileMpi("mpich", folder), ...args],
        env: { UCX_TLS: "self,sm" },
      };
    },
  },
  // It has no shared memory, so it uses TCP in every session.
  gloo: {
    title: "PyTorch Gloo",
    color: "#8a8a8a",
    command: ({ ranks }, args) => ({
      program: outsideProgram("torchrun", "torch"),
      args: [...launchFlags(ranks), path("peers/gloo.py"), ...args],
      env: { GLOO_SOCKET_IFNAME: "lo", OMP_NUM_THREADS: "1", PYTHONWARNINGS: "ignore" },
    }),
  },
};

export const MPIS = ["openmpi", "mpich"];
export const PEERS = [...MPIS, "gloo"];
