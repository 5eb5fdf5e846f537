// The bundle's one command: it tests the NCCL backend on this host, times it beside PyTorch, and
// prints a report in Markdown. It exits with 1 if anything failed; a missed time is only reported.
// This process never calls the driver, so that nothing can keep it from finishing the report.
import { defined, messageOf } from "../../narrow.js";
import { USAGE, readOptions } from "./options.js";
import { describeStep, describeTotals, hasFailed } from "./report.js";
import { HOST_STEP, stepsFor } from "./steps.js";
import { runStep } from "./supervisor.js";
import { describeTimes } from "./timing.js";

/** @import { Options } from "./options.js" */
/** @import { Result } from "./report.js" */
/** @import { Host } from "./suites.js" */

/** @type {(options: Options) => Promise<Host>} */
async function findHost(options) {
  const [result] = await runStep(HOST_STEP, { ...options, timeoutMs: Infinity });
  const { faults, skipped, value } = defined(result);
  if (!value) throw new Error(`The NCCL backend cannot start: ${skipped ?? faults.join("\n")}`);
  return /** @type {Host} */ (value);
}

/** @type {(options: Options) => Promise<Result[]>} */
async function report(options) {
  const { version, devices, gpus } = await findHost(options);
  const steps = stepsFor(devices, options)
    .filter(({ suite }) => options.only !== (suite === "timing" ? "tests" : "timing"))
    .filter(({ title }) => options.steps.test(title));
  if (steps.length === 0) throw new Error(`No step's title matches ${options.steps}.`);
  console.log(`# Rankwise on NCCL ${version}\n\nNode ${process.version}. GPUs: ${gpus}.`);

  console.log("\n## Steps\n");
  const runs = [];
  for (const step of steps) {
    const start = performance.now();
    const results = await runStep(step, options);
    console.log(describeStep(step.title, results, performance.now() - start));
    runs.push({ step, results });
  }
  const timed = runs.filter(({ step }) => step.suite === "timing");
  if (timed.length > 0) console.log(`\n## Time per call\n\n${describeTimes(timed)}`);
  const results = runs.flatMap((run) => run.results);
  console.log(`\n## Totals\n\n${describeTotals(results, performance.now())}.`);
  return results;
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exit(2);
}
try {
  if ((await report(options)).some(hasFailed)) process.exitCode = 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
