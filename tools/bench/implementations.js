// The libraries and ways of calling that are measured, and the command that starts the ranks of each.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { outsidePrefix, outsideProgram } from "rankwise-test-utils/outside";
import { ucxEnvironment } from "rankwise-test-utils/ucx";
import { bindableCores } from "./machine.js";

/** @typedef {"sync" | "awaited" | "labelled" | "pending" | "fresh"} Way How rankwise/rank.js calls. */
/** @typedef {Way | "bound" | "openmpi" | "mpich" | "gloo"} Name An implementation's. */
/** @typedef {"shm" | "tcp" | "ucx"} Transport */
/**
 * @typedef {object} Variant An implementation, with each rank bound to a core or not.
 * @property {string} id The key of its samples: the implementation's name, and a suffix if it has two.
 * @property {Name} name
 * @property {boolean} isBound
 */
/**
 * @typedef {object} Launch
 * @property {number} ranks
 * @property {Transport} transport
 * @property {boolean} isBound
 * @property {string[]} args The rank program's.
 * @property {string} folder For scratch files.
 */
/** @typedef {(launch: Launch) => { program: string, args: string[], env: NodeJS.ProcessEnv }} Command */
/** @typedef {{ title: string, color?: string, command: Command }} Implementation */

/** @type {(relative: string) => string} */
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const LAUNCHER = path("../node_modules/@rankwise/launcher/bin/rankwise.js");
/** @type {(ranks: number) => string[]} */
const launchFlags = (ranks) => ["--standalone", `--nproc-per-node=${ranks}`];

/**
 * UCX's transport, the same for Rankwise and Open MPI. Its own variables can choose an RDMA device.
 * @type {() => NodeJS.ProcessEnv}
 */
const ucxSettings = () => ucxEnvironment(process.env.UCX_NET_DEVICES ?? "lo", process.env.UCX_TLS);

/** @type {(way: Way) => Command} */
const rankwise =
  (way) =>
  ({ ranks, transport, isBound, args }) => {
    const binder = isBound ? [path("rankwise/bind.sh"), process.execPath] : [];
    const rank = [...binder, path("rankwise/rank.js"), ...args, transport, way];
    return {
      program: process.execPath,
      args: [LAUNCHER, "run", ...launchFlags(ranks), ...rank],
      env: {
        ...(isBound && { CORES: bindableCores().join(" ") }),
        ...(transport === "ucx" && ucxSettings()),
      },
    };
  };

/**
 * @param {string} environment
 * @param {string} folder
 * @returns {string} The program's path.
 */
function compileMpi(environment, folder) {
  const program = join(folder, environment);
  if (existsSync(program)) return program;
  const prefix = outsidePrefix(environment);
  const library = [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`, "-lmpi"];
  const flags = ["-O2", "-Wall", "-Werror", "-o", program];
  execFileSync(process.env.CC ?? "cc", [path("peers/mpi.c"), ...flags, ...library]);
  return program;
}

/**
 * ob1 is what Open MPI picks on a host with no fabric. Naming it makes the list of BTLs hold.
 * @type {Record<Transport, () => NodeJS.ProcessEnv>}
 */
const OPEN_MPI_SETTINGS = {
  shm: () => ({ OMPI_MCA_pml: "ob1", OMPI_MCA_btl: "self,sm" }),
  tcp: () => ({ OMPI_MCA_pml: "ob1", OMPI_MCA_btl: "self,tcp", OMPI_MCA_btl_tcp_if_include: "lo" }),
  ucx: () => ({
    OMPI_MCA_pml: "ucx",
    OMPI_MCA_pml_ucx_tls: "any",
    OMPI_MCA_pml_ucx_devices: "any",
    ...ucxSettings(),
  }),
};

/** @type {Command} */
function openMpi({ ranks, transport, isBound, args, folder }) {
  const placement = ["--oversubscribe", "--bind-to", isBound ? "core" : "none", "-n", `${ranks}`];
  return {
    program: outsideProgram("mpirun", "ompi"),
    args: ["--allow-run-as-root", ...placement, compileMpi("ompi", folder), ...args],
    env: OPEN_MPI_SETTINGS[transport](),
  };
}

/** @type {Command} */
function mpich({ ranks, transport, isBound, args, folder }) {
  if (transport !== "shm") throw new Error("MPICH is measured over shared memory only");
  const placement = [
    "-hosts",
    "127.0.0.1",
    "-bind-to",
    isBound ? "core" : "none",
    "-n",
    `${ranks}`,
  ];
  return {
    program: outsideProgram("mpiexec", "mpich"),
    args: [...placement, compileMpi("mpich", folder), ...args],
    env: { UCX_TLS: "self,sm" },
  };
}

/**
 * Gloo has no shared memory, so it uses TCP in every scenario.
 * @type {Command}
 */
const gloo = ({ ranks, args }) => ({
  program: outsideProgram("torchrun", "pytorch"),
  args: [...launchFlags(ranks), path("peers/gloo.py"), ...args],
  env: { GLOO_SOCKET_IFNAME: "lo", OMP_NUM_THREADS: "1", PYTHONWARNINGS: "ignore" },
});

/**
 * Only the implementations that have a color are plotted.
 * @type {Record<Name, Implementation>}
 */
export const IMPLEMENTATIONS = {
  sync: { title: "Rankwise Sync", color: "#0b5fd6", command: rankwise("sync") },
  awaited: { title: "Rankwise awaited", color: "#6fb1ff", command: rankwise("awaited") },
  labelled: { title: "Rankwise labelled", command: rankwise("labelled") },
  pending: { title: "Rankwise beside a pending call", command: rankwise("pending") },
  bound: { title: "Rankwise bound to a core", command: rankwise("sync") },
  fresh: { title: "Rankwise in a fresh process", command: rankwise("fresh") },
  openmpi: { title: "Open MPI", color: "#e07b00", command: openMpi },
  mpich: { title: "MPICH", color: "#2a9d58", command: mpich },
  gloo: { title: "PyTorch Gloo", color: "#8a8a8a", command: gloo },
};

/**
 * The ways of calling that are compared with the plain Sync call.
 * @type {Name[]}
 */
export const WAYS = ["awaited", "labelled", "pending", "bound", "fresh"];
/** @type {Name[]} */
export const MPIS = ["openmpi", "mpich"];
/** @type {Name[]} */
export const PEERS = [...MPIS, "gloo"];

/**
 * Binding helps an MPI in some cases and hurts it in others, so each runs both ways.
 * @param {Name} name
 * @returns {Variant[]}
 */
export function variantsOf(name) {
  if (!MPIS.includes(name)) return [{ id: name, name, isBound: name === "bound" }];
  return [
    { id: `${name}:bound`, name, isBound: true },
    { id: `${name}:unbound`, name, isBound: false },
  ];
}
