// What the NCCL backend costs the host, on NCCL's real host code with no GPU: a small call beside a bare
// one from C++, and the memory and kernels of an exchange with every peer.
//
//   npm run bench:nccl-host -- [--version 2.32]... [--rounds 5] [--calls 20000] [--ranks 8]
import { parseArgs } from "node:util";
import { NCCL_VERSIONS, hostEnv } from "rankwise-test-utils/nccl-host";
import { defined } from "../narrow.js";
import { describeMachine } from "./machine.js";
import { recordTable } from "./markdown.js";
import { bare, race, rankwise, runExchanges } from "./nccl-host/jobs.js";
import { figure } from "./statistics.js";
import { statusOf } from "./status.js";

/** @import { Contender } from "./nccl-host/jobs.js" */

/**
 * A `target` is the most that it may cost, as a multiple of the best of those that have none.
 * @type {{ name: string, contender: Contender, target?: number }[]}
 */
const CALLS = [
  { name: "Bare, cuStreamSynchronize", contender: bare("synchronize") },
  { name: "Bare, polling the stream", contender: bare("stream") },
  { name: "Bare, polling an event", contender: bare("event") },
  { name: "allReduceSync, checkCalls off", contender: rankwise(false), target: 1.5 },
  { name: "allReduceSync, checkCalls on", contender: rankwise(true), target: 2 },
];
const MEMORY_TARGET = 1.1;

const { values } = parseArgs({
  options: {
    version: { type: "string", multiple: true, default: NCCL_VERSIONS },
    rounds: { type: "string", default: "5" },
    calls: { type: "string", default: "20000" },
    ranks: { type: "string", default: "8" },
  },
});
const [rounds, calls, ranks] = [Number(values.rounds), Number(values.calls), Number(values.ranks)];
if (![rounds, calls, ranks - 1, 9 - ranks].every((value) => Number.isInteger(value) && value > 0)) {
  throw new Error("--rounds and --calls take a whole number from 1, and --ranks one from 2 to 8");
}
if (!values.version.every((version) => NCCL_VERSIONS.includes(version))) {
  throw new Error(`--version takes one of ${NCCL_VERSIONS.join(", ")}`);
}

/** @type {(ratio: number, target: number | undefined) => string} */
const against = (ratio, target) =>
  `${figure(ratio)}×${target ? `, target ${target}×: ${statusOf(ratio <= target)}` : ""}`;

/** @type {(version: string, emptyKernels: boolean) => Promise<string>} */
async function callTable(version, emptyKernels) {
  const env = await hostEnv(version, { emptyKernels });
  const times = await race(
    CALLS.map(({ contender }) => contender),
    env,
    // These are over so soon that V8 would still be compiling.
    { rounds, calls: emptyKernels ? 10 * calls : calls },
  );
  const rows = CALLS.map((call, index) => ({ ...call, ...defined(times[index]) }));
  /** @type {(clock: "cpu" | "wall") => number} */
  const best = (clock) =>
    Math.min(...rows.filter(({ target }) => !target).map((row) => row[clock]));
  const kernels = emptyKernels ? "empty kernels (host code alone)" : "kernels simulated by threads";
  return recordTable(
    rows.map(({ name, target, cpu, wall }) => ({
      [`4 bytes on 2 ranks, ${kernels}`]: name,
      "CPU µs": figure(cpu),
      "CPU to the best bare": against(cpu / best("cpu"), target),
      "Wall µs": figure(wall),
      "Wall to the best bare": against(wall / best("wall"), target),
    })),
  );
}

/** @type {(version: string) => Promise<string>} */
async function exchangeTable(version) {
  const { allToAll, batch, batchAfterAllToAll } = await runExchanges(await hostEnv(version), ranks);
  const costs = {
    allToAll,
    batchSendRecv: batch,
    "batchSendRecv after allToAll": batchAfterAllToAll,
  };
  return recordTable(
    Object.entries(costs).map(([name, cost]) => ({
      [`1 MiB with each peer, on ${ranks} ranks`]: name,
      "NCCL's device MiB": figure(cost.ncclDeviceBytes / 2 ** 20),
      "To allToAll": against(
        cost.ncclDeviceBytes / allToAll.ncclDeviceBytes,
        cost === allToAll ? undefined : MEMORY_TARGET,
      ),
      Communicators: `${cost.communicators}`,
      Kernels: `${cost.launches}`,
      Blocks: `${cost.ctas}`,
    })),
  );
}

console.log(`Nothing here is a GPU result: it is NCCL's host code over a double of the CUDA driver.
A real driver's calls cost more than the double's, for the bare program and for Rankwise alike.
Medians of ${rounds} rounds of ${calls} calls (ten times as many with empty kernels), with each rank bound to a core, on ${describeMachine()}`);
for (const version of values.version) {
  console.log(`\n## NCCL ${version}`);
  for (const emptyKernels of [false, true])
    console.log(`\n${await callTable(version, emptyKernels)}`);
  console.log(`\n${await exchangeTable(version)}`);
}
