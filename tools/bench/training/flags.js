// The training benchmark's command line.
import { parseArgs } from "node:util";
import { isInstalled, outsidePrefix } from "rankwise-test-utils/outside";
import { defined, keysOf } from "../../narrow.js";
import { BACKENDS } from "./jobs.js";
import { WORKLOADS } from "./workloads.js";

/** @import { BackendName } from "./jobs.js" */
/** @import { Workload } from "./workloads.js" */

const FLAGS = ["model", "backend", "ranks", "runs", "batch", "steps", "warm-up"];

/** @type {(backend: BackendName) => boolean} */
function isAvailable(backend) {
  const { environment } = BACKENDS[backend];
  return !environment || isInstalled(environment);
}

/**
 * Without `--backend`, the backends are those that are installed.
 * @returns {{ workloads: Workload[], backends: BackendName[], ranks: number, runs: number }}
 */
export function readFlags() {
  const { values } = parseArgs({
    options: Object.fromEntries(
      FLAGS.map((name) => [name, /** @type {const} */ ({ type: "string" })]),
    ),
  });

  /** @type {(flag: string, least: number, fallback: number) => number} */
  const count = (flag, least, fallback) => {
    const text = values[flag] ?? `${fallback}`;
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new RangeError(`--${flag} must be a whole number from ${least} up, but is "${text}"`);
  };
  /** @type {<Key extends string>(flag: string, table: Record<Key, unknown>) => Key[] | undefined} */
  const keys = (flag, table) => {
    const known = keysOf(table);
    const names = values[flag]?.split(",").map((name) => {
      const key = known.find((candidate) => candidate === name);
      if (key !== undefined) return key;
      throw new RangeError(`--${flag} takes ${known.join(", ")}, but not "${name}"`);
    });
    return names && [...new Set(names)];
  };

  const ranks = count("ranks", 2, 2);
  const backends = keys("backend", BACKENDS) ?? keysOf(BACKENDS).filter(isAvailable);
  for (const backend of backends) {
    // This throws, with the command that installs it.
    if (!isAvailable(backend)) outsidePrefix(defined(BACKENDS[backend].environment));
  }
  const workloads = (keys("model", WORKLOADS) ?? keysOf(WORKLOADS))
    .map((name) => WORKLOADS[name])
    .map((workload) => ({
      ...workload,
      batch: count("batch", ranks, workload.batch),
      steps: count("steps", 1, workload.steps),
      warmUpSteps: count("warm-up", 0, workload.warmUpSteps),
    }));
  return { workloads, backends, ranks, runs: count("runs", 1, 2) };
}
