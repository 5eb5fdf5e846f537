// Compares the measurements with each target.
import { defined } from "../narrow.js";
import { casesOf, showSize } from "./cases.js";
import { IMPLEMENTATIONS, MPIS } from "./implementations.js";
import { titleOf } from "./plan.js";
import { overSync, speedUp } from "./ratios.js";
import { figure, geometricMean } from "./statistics.js";
import { statusOf } from "./status.js";
import { TARGETS } from "./targets.js";

/** @import { Case } from "./cases.js" */
/** @import { Name } from "./implementations.js" */
/** @import { MeasuredScenario } from "./scenario.js" */
/** @import { TargetResult } from "./status.js" */
/** @import { Baseline, Target } from "./targets.js" */

/** @type {Record<Baseline, Name[]>} */
const BASELINES = { MPI: MPIS, "Open MPI": ["openmpi"], Gloo: ["gloo"] };

/**
 * @param {Target} target
 * @param {Case[]} cases
 * @returns {string}
 */
function scopeOf({ ours, ops, mean }, cases) {
  const who = IMPLEMENTATIONS[ours].title.replace("Rankwise ", "");
  const sizes = cases.map(({ bytes }) => bytes);
  const ends = new Set([Math.min(...sizes), Math.max(...sizes)]);
  const range = [...ends].map(showSize).join(" to ");
  if (ops.length === 1) return `${who}, ${mean ? "geometric mean of " : ""}${ops[0]} of ${range}`;
  return `${who}, ${mean ? "geometric mean" : "each"} of ${cases.length} cases, ${range}`;
}

/**
 * @param {Target} target
 * @param {MeasuredScenario[]} scenarios
 * @returns {TargetResult[]}
 */
function checkTarget(target, scenarios) {
  const { ours, baseline, mean, atLeast, atMost, fromBytes = 0 } = target;
  const scenario = scenarios.find(
    (each) => titleOf(each) === titleOf(target) && each.ops.some((op) => target.ops.includes(op)),
  );
  if (!scenario) return [];
  const baselines = baseline ? BASELINES[baseline] : [];
  const wanted = casesOf(target).filter(({ bytes }) => bytes >= fromBytes);
  const measured = scenario.rows
    .filter(({ op, bytes }) => wanted.some((one) => one.op === op && one.bytes === bytes))
    .flatMap((row) => {
      const ratio = baseline ? speedUp(row, ours, baselines) : overSync(row, ours);
      return ratio ? [{ ...row, ratio }] : [];
    })
    .toSorted((a, b) => a.ratio - b.ratio);
  if (measured.length === 0) return [];

  const worst = defined(measured.at(baseline ? 0 : -1));
  const ratio = mean ? geometricMean(measured.map((row) => row.ratio)) : worst.ratio;
  const limit = atLeast ?? atMost;
  const status = limit ? statusOf(baseline ? ratio >= limit : ratio <= limit) : "no target";
  const isWhole =
    measured.length === wanted.length &&
    baselines.every((name) => scenario.implementations.includes(name));
  const unit = baseline ? `${baseline}'s speed` : "Sync's time";
  return [
    {
      case: `${titleOf(target)}, ${scopeOf(target, wanted)}`,
      target: limit
        ? `${baseline ? "" : "within "}${Number(figure(limit))}× ${unit}`
        : `none; over ${unit}`,
      measured: `${figure(ratio)}×${mean ? "" : ` (${worst.op}, ${showSize(worst.bytes)})`}`,
      status: isWhole ? status : `${status} (partial run)`,
    },
  ];
}

/**
 * Targets of which nothing was measured are left out.
 * @param {MeasuredScenario[]} scenarios
 * @returns {TargetResult[]}
 */
export const checkTargets = (scenarios) =>
  TARGETS.flatMap((target) => checkTarget(target, scenarios));
