// The training benchmark's command line.
import { parseArgs } from "node:util";
import { isInstalled, outsidePrefix } from "rankwise-test-utils/outside";
import { BACKENDS } from "./jobs.js";
import { WORKLOADS } from "./workloads.js";

/** @import { Workload } from "./workloads.js" */

const FLAGS = ["model", "backend", "ranks", "runs", "batch", "steps", "warm-up"];

/** @type {(backend: string) => boolean} */
function isAvailable(backend) {
  const { environment } = BACKENDS[backend];
  return !environment || isInstalled(environment);
}

/**
 * Without `--backend`, the backends are those that are installed.
 * @returns {{ workloads: Workload[], backends: string[], ranks: number, runs: number }}
 */
export function readFlags() {
  const { values } = parseArgs({
    options: Object.fromEntries(FLAGS.map((name) => [name, { type: "string" }])),
  });

  /** @type {(flag: string, least: number, fallback: number) => number} */
  const count = (flag, least, fallback) => {
    const text = values[flag] ?? `${fallback}`;
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new RangeError(`--${flag} must be a whole number from ${least} up, but is "${text}"`);
  };
  /** @type {(flag: string, table: object) => string[] | undefined} */
  const keys = (flag, table) => {
    const names = values[flag]?.split(",");
    const unknown = names?.find((name) => !Object.hasOwn(table, name));
    if (unknown === undefined) return names && [...new Set(names)];
    throw new RangeError(`--${flag} takes ${Object.keys(table).join(", ")}, but not "${unknown}"`);
  };

  const ranks = count("ranks", 2, 2);
  const backends = keys("backend", BACKENDS) ?? Object.keys(BACKENDS).filter(isAvailable);
  for (const backend of backends) {
    // This throws, with the command that installs it.
    if (!isAvailable(backend)) outsidePrefix(BACKENDS[backend].environment);
  }
  const workloads = (keys("model", WORKLOADS) ?? Object.keys(WORKLOADS))
    .map((name) => WORKLOADS[name])
    .map((workload) => ({
      ...workload,
      batch: count("batch", ranks, workload.batch),
      steps: count("steps", 1, workload.steps),
      warmUpSteps: count("warm-up", 0, workload.warmUpSteps),
    }));
  return { workloads, backends, ranks, runs: count("runs", 1, 2) };
}
