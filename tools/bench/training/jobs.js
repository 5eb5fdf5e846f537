// Runs the training benchmark's jobs, one for each backend. A job's ranks get a Task as their
// argument, in JSON. They take a step in each of its setups in turn, so that the machine's noise falls
// on all alike, and rank 0 prints a Result for each setup.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { outsideProgram } from "rankwise-test-utils/outside";
import { tfjsNodeEnv } from "rankwise-test-utils/tfjs-node";
import { defined } from "../../narrow.js";

/** @import { Workload } from "./workloads.js" */

/**
 * @typedef {"wasm" | "node" | "torch"} BackendName
 * @typedef {"plain" | "wrapped" | "sharded"} Mode The optimizer alone, data-parallel, or that
 *   with `shardState`. Several plain ranks exchange nothing, and so show what the machine allows.
 * @typedef {{ ranks: number, mode: Mode }} Setup With 1 rank, all but rank 0 wait.
 * @typedef {{ backend: BackendName, workload: Workload, setups: Setup[] }} Task
 *
 * @typedef {object} Result
 * @property {number[]} times Of each step, in milliseconds.
 * @property {number} parameters
 * @property {number | undefined} [loss] The last step's. PyTorch starts from other weights and
 *   plain ranks train apart, so they give none.
 *
 * @typedef {Setup & Result & { backend: BackendName }} Measurement
 *
 * @typedef {object} Backend
 * @property {string} title
 * @property {string} [environment] The outside environment that it needs.
 * @property {() => string[]} command What the launcher starts.
 * @property {() => Record<string, string>} env
 */

/** @type {(relative: string) => string} */
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const LAUNCHER = path("../../node_modules/@rankwise/launcher/bin/rankwise.js");

/**
 * Each backend computes on one thread a rank.
 * @type {Record<BackendName, Backend>}
 */
export const BACKENDS = {
  wasm: { title: "wasm", command: () => [path("rank.js")], env: () => ({}) },
  node: {
    title: "tfjs-node",
    environment: "tfjs-node",
    command: () => [path("rank.js")],
    env: () => ({ ...tfjsNodeEnv(), TF_NUM_INTRAOP_THREADS: "1" }),
  },
  torch: {
    title: "PyTorch",
    environment: "pytorch",
    command: () => ["--no-node", outsideProgram("python", "pytorch"), path("../peers/training.py")],
    env: () => ({ GLOO_SOCKET_IFNAME: "lo", OMP_NUM_THREADS: "1" }),
  },
};

/** @type {(backend: BackendName, ranks: number) => Setup[]} */
const setupsOf = (backend, ranks) =>
  backend === "torch"
    ? [
        { ranks: 1, mode: "plain" },
        { ranks, mode: "wrapped" },
      ]
    : [
        { ranks: 1, mode: "plain" },
        { ranks: 1, mode: "wrapped" },
        { ranks, mode: "wrapped" },
        { ranks, mode: "sharded" },
        { ranks, mode: "plain" },
      ];

/** @type {(backend: BackendName, ranks: number, workload: Workload) => Promise<Measurement[]>} */
async function runJob(backend, ranks, workload) {
  const { command, env } = BACKENDS[backend];
  const setups = setupsOf(backend, ranks);
  const task = JSON.stringify({ backend, workload, setups });
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [LAUNCHER, "run", "--standalone", `--nproc-per-node=${ranks}`, ...command(), task],
    { env: { ...process.env, ...env() } },
  );
  /** @type {Result[]} */
  const results = JSON.parse(stdout.replace("[rank 0] ", ""));
  return results.map((result, i) => ({ backend, ...defined(setups[i]), ...result }));
}

/**
 * The backends take turns in each round, so that all see the same machine.
 * @param {Workload} workload
 * @param {{ backends: BackendName[], ranks: number, runs: number }} options
 * @returns {Promise<Measurement[]>} With the times of all rounds.
 */
export async function measure(workload, { backends, ranks, runs }) {
  /** @type {Measurement[][]} */
  const rounds = [];
  while (rounds.length < runs) {
    const round = [];
    for (const backend of backends) round.push(...(await runJob(backend, ranks, workload)));
    rounds.push(round);
  }
  return defined(rounds[0]).map((measurement, i) => ({
    ...measurement,
    times: rounds.flatMap((round) => defined(round[i]).times),
  }));
}
