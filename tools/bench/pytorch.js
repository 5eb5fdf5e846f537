// Rankwise beside Gloo as PyTorch's backend, in the same two processes and taking turns.
//
//   npm run bench:pytorch -- [--rounds 9] [--seconds 0.3] [--only REGEXP]
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { installedWheel } from "rankwise-test-utils/wheel";
import { defined } from "../narrow.js";
import { describeMachine } from "./machine.js";
import { recordTable } from "./markdown.js";
import { figure, median } from "./statistics.js";
import { statusOf } from "./status.js";

/** @typedef {{ name: string, kind: string, sizes: Record<string, number>, target?: number }} Case */
/** @typedef {{ pytorch: string, times: Record<"gloo" | "rankwise", number[]>[] }} Result */

const MODEL = { layers: 4, width: 256, tokens: 64 };
const DECODER = { layers: 8, width: 1024 };

/** @type {Case[]} */
const CASES = [
  { name: "all_reduce, 8 B", kind: "all_reduce", sizes: { size: 8 }, target: 20 },
  { name: "all_reduce, 16 MiB", kind: "all_reduce", sizes: { size: 2 ** 24 }, target: 4 },
  { name: "Decoding", kind: "decode", sizes: { ...DECODER, hidden: 1024 }, target: 2 },
  { name: "FSDP2", kind: "fsdp2", sizes: MODEL, target: 1.6 },
  { name: "DDP", kind: "ddp", sizes: MODEL, target: 1.1 },
  { name: "Decoding, hidden 4,096", kind: "decode", sizes: { ...DECODER, hidden: 4096 } },
  { name: "FSDP2, 1,024 tokens", kind: "fsdp2", sizes: { ...MODEL, tokens: 1024 } },
  { name: "DDP, 1,024 tokens", kind: "ddp", sizes: { ...MODEL, tokens: 1024 } },
];

const SETUPS = [
  { title: "One thread a rank", threads: 1, sharedMemory: true },
  { title: "Two OpenMP threads a rank", threads: 2, sharedMemory: true },
  { title: "One thread, over TCP", threads: 1, sharedMemory: false },
];

/** @type {(relative: string) => string} */
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const { values } = parseArgs({
  options: {
    rounds: { type: "string", default: "9" },
    seconds: { type: "string", default: "0.3" },
    only: { type: "string", default: "" },
  },
});
const [rounds, seconds] = [Number(values.rounds), Number(values.seconds)];
if (!(Number.isInteger(rounds) && rounds > 0 && seconds >= 0)) {
  throw new Error("--rounds takes a whole number from 1, and --seconds a number from 0");
}
const { env } = await installedWheel();

/** @type {(setup: (typeof SETUPS)[number], cases: Case[]) => Promise<Result>} */
async function measure({ threads, sharedMemory }, cases) {
  const launcher = path("../node_modules/@rankwise/launcher/bin/rankwise.js");
  const task = JSON.stringify({ cases, rounds, seconds, sharedMemory });
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [launcher, "run", "--nproc-per-node", "2", path("pytorch/rank.py"), task],
    { env: { ...process.env, ...env, OMP_NUM_THREADS: `${threads}` } },
  );
  return JSON.parse(stdout.slice(stdout.indexOf("{")));
}

console.log(`2 ranks. Medians of ${rounds} turns of ${seconds} s, on ${describeMachine()}`);
for (const setup of SETUPS) {
  const cases = CASES.filter(({ name }) => new RegExp(values.only).test(`${setup.title}: ${name}`));
  if (cases.length === 0) continue;
  const { pytorch, times } = await measure(setup, cases);
  const rows = cases.map(({ name, target }, index) => {
    const turns = defined(times[index]);
    const [gloo, rankwise] = [median(turns.gloo), median(turns.rankwise)];
    const hasTarget = target && setup === SETUPS[0];
    return {
      [`${setup.title}, PyTorch ${pytorch}`]: name,
      "Gloo µs": figure(gloo * 1e6),
      "Rankwise µs": figure(rankwise * 1e6),
      "Speed over Gloo's": `${figure(gloo / rankwise)}×`,
      Target: hasTarget ? `${target}×: ${statusOf(gloo / rankwise >= target)}` : "",
    };
  });
  console.log(`\n${recordTable(rows)}`);
}
