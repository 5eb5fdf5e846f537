// The bundle's one command: it tests the NCCL backend on this host, times it beside PyTorch, and
// prints a report in Markdown. It exits with 1 if anything failed; a missed time is only reported.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { ncclInfo } from "@rankwise/nccl";
import { messageOf } from "../../narrow.js";
import { layoutsFor, sharingOneGpu } from "./layouts.js";
import { describePyTorch, timePyTorch } from "./pytorch.js";
import { SUITES, failures } from "./suites.js";
import { ROUNDS, planUpTo, tableOf, timeRankwise } from "./timing.js";

/** @import { Launch } from "./layouts.js" */
/** @import { PyTorch } from "./pytorch.js" */
/** @import { Suite } from "./suites.js" */
/** @import { Case } from "./timing.js" */
/** @typedef {{ only: string | undefined, torch: PyTorch, plan: Case[], timeoutMs: number }} Options */

const USAGE = `Usage: run [options]
  --only tests|timing    Leave out the other
  --python PROGRAM       The Python that has PyTorch (python3)
  --torch-backend NAME   nccl, or gloo to try this program without a GPU (nccl)
  --max-bytes N          The largest input to time (67108864)
  --max-calls N          The most calls in one round (200)
  --timeout SECONDS      The limit of each step (600)`;

/** @type {() => Options} */
function readOptions() {
  /** @type {(value: string) => { type: "string", default: string }} */
  const text = (value) => ({ type: "string", default: value });
  const { values } = parseArgs({
    options: {
      only: { type: "string" },
      python: text("python3"),
      "torch-backend": text("nccl"),
      "max-bytes": text(`${2 ** 26}`),
      "max-calls": text("200"),
      timeout: text("600"),
    },
  });
  /** @type {<Name extends keyof typeof values>(name: Name, pattern: RegExp) => (typeof values)[Name]} */
  const checked = (name, pattern) => {
    if (values[name] === undefined || pattern.test(values[name])) return values[name];
    throw new Error(`--${name} cannot be "${values[name]}"`);
  };
  /** @type {(name: keyof typeof values) => number} */
  const positive = (name) => Number(checked(name, /^[1-9]\d*$/));
  return {
    only: checked("only", /^(tests|timing)$/),
    torch: { python: values.python, backend: checked("torch-backend", /^(nccl|gloo)$/) },
    plan: planUpTo(positive("max-bytes"), positive("max-calls")),
    timeoutMs: 1000 * positive("timeout"),
  };
}

/** @type {() => string} */
function describeGpus() {
  const query = ["--query-gpu=name,driver_version", "--format=csv,noheader"];
  const { status, stdout } = spawnSync("nvidia-smi", query, { encoding: "utf8" });
  if (status === 0) return stdout.trim().replaceAll("\n", "; ");
  return "nvidia-smi lists none, so do not take these for results of a GPU";
}

/**
 * A step that fails is reported, and the others still run.
 * @type {<T>(title: string, step: () => Promise<T>) => Promise<T | undefined>}
 */
async function attempt(title, step) {
  try {
    return await step();
  } catch (error) {
    process.exitCode = 1;
    console.log(`- FAILED: ${title}\n\n\`\`\`\n${messageOf(error)}\n\`\`\`\n`);
    return undefined;
  }
}

/** @type {(title: string, suite: Suite, launch: Launch) => Promise<void>} */
async function test(title, suite, launch) {
  await attempt(title, async () => {
    const { cases, faults } = await suite(launch);
    if (faults.length > 0) throw new Error(faults.join("\n"));
    console.log(`- passed: ${title}, ${cases} cases`);
  });
}

/** @type {(launch: Launch, plan: Case[], torch: PyTorch | undefined) => Promise<void>} */
async function time(launch, plan, torch) {
  const unchecked = await attempt("checkCalls off", () => timeRankwise(false, launch, plan));
  const checked = await attempt("checkCalls on", () => timeRankwise(true, launch, plan));
  const pytorch = torch && (await attempt("PyTorch", () => timePyTorch(torch, launch, plan)));
  if (unchecked) console.log(tableOf(plan, { unchecked, checked, pytorch }));
}

/** @type {(options: Options) => Promise<void>} */
async function report({ only, torch, plan, timeoutMs }) {
  const { version, devices, reason } = ncclInfo();
  if (reason) throw new Error(`The NCCL backend cannot start: ${reason}`);
  const layouts = layoutsFor(devices);
  console.log(`# Rankwise on NCCL ${version}\n\nNode ${process.version}. GPUs: ${describeGpus()}.`);

  if (only !== "timing") {
    console.log("\n## Tests\n");
    for (const { title, size, env } of layouts) {
      for (const [name, suite] of Object.entries(SUITES)) {
        await test(`${name}, ${title}`, suite, { size, env, timeoutMs });
      }
    }
    const { title, size, env } = sharingOneGpu(3);
    await test(`failures, ${title}`, failures, { size, env, timeoutMs });
  }
  if (only !== "tests") {
    const { name, reason: whyNot } = await describePyTorch(torch);
    console.log(
      "\n## Time per call\n\nfloat32, blocking until the result is in place. The slowest rank's " +
        `time, the median of ${ROUNDS} rounds.\n` +
        (name ? `Beside ${name}.` : `PyTorch is not timed (${whyNot}): name another --python.`),
    );
    for (const { title, size, env } of layouts) {
      console.log(`\n### ${title}\n`);
      await time({ size, env, timeoutMs }, plan, name ? torch : undefined);
    }
  }
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exit(2);
}
await report(options).catch((/** @type {unknown} */ error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
