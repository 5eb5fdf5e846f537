// Runs the conformance cases on one rank of a group.
import type { Method } from "../../backend/operation.js";
import type { ProcessGroup } from "../../process-group.js";
import { arithmeticCases } from "./cases/arithmetic.js";
import { groupCases } from "./cases/groups.js";
import { messageCases } from "./cases/messages.js";
import { objectCases } from "./cases/objects.js";
import { orderCases } from "./cases/order.js";
import { pointToPointCases } from "./cases/point-to-point.js";
import { probeCases } from "./cases/probe.js";
import { refusalCases } from "./cases/refusals.js";
import { tensorCases } from "./cases/tensors.js";
import { varyingCases } from "./cases/varying.js";
import { withIndexCases } from "./cases/with-index.js";
import type { Exchange } from "./description.js";
import { checkExchange } from "./exchange.js";
import type { BackendProfile } from "./profile.js";
import { runIfSupported } from "./support.js";
import { Trial, withSyncTwins } from "./trial.js";

/** The backend's profile, and which cases to run. */
export interface ConformanceOptions extends BackendProfile {
  /** Picks cases by name. It must pick the same on every rank. */
  only?: ((name: string) => boolean) | undefined;
  /** Told of each case as it ends. */
  onResult?: ((result: CaseResult) => void) | undefined;
}

/** How one case ended. */
export interface CaseResult {
  /** Its entry in `CONFORMANCE_CASES` or `FAILURE_CASES`. */
  readonly name: string;
  /** What was found wrong. Empty if the case passed. */
  readonly faults: readonly string[];
  /** The newer method that the group lacks, if the case could check only its refusal. */
  readonly lacks?: Method;
}

const CASES = withSyncTwins({
  ...tensorCases,
  ...withIndexCases,
  ...varyingCases,
  ...arithmeticCases,
  ...pointToPointCases,
  ...probeCases,
  ...orderCases,
  ...objectCases,
  ...messageCases,
  ...groupCases,
  ...refusalCases,
});

/** The names of all cases, in the order that they run. */
export const CONFORMANCE_CASES: readonly string[] = CASES.map(({ name }) => name);

/**
 * Every rank of `group` calls it, and gets its own findings. Wrong results are collected. A call
 * that fails leaves the ranks out of step, so it aborts the group and rejects.
 */
export async function runConformance(
  group: ProcessGroup,
  options: ConformanceOptions = {},
): Promise<CaseResult[]> {
  const results: CaseResult[] = [];
  for (const { name, value: run, sync } of CASES) {
    if (options.only && !options.only(name)) continue;
    const trial = new Trial(group, options, sync);
    try {
      const lacks = await runIfSupported(trial, run);
      await trial.verify("at the end");
      results.push({ name, faults: trial.faults, ...(lacks && { lacks }) });
    } catch (cause) {
      const error = new Error(`"${name}" could not finish: ${(cause as Error).message}`, { cause });
      await group.abort(error);
      throw error;
    }
    options.onResult?.(results.at(-1)!);
  }
  return results;
}

/**
 * Makes one call as the suite would, for a backend's own tests around its thresholds. Every rank
 * calls it alike, and gets what it found wrong: nothing, if all is well.
 */
export async function runExchange(
  group: ProcessGroup,
  exchange: Exchange,
  options: BackendProfile & { sync?: boolean | undefined } = {},
): Promise<string[]> {
  const trial = new Trial(group, options, options.sync ?? false);
  await runIfSupported(trial, () => checkExchange(trial, exchange));
  return trial.faults;
}
