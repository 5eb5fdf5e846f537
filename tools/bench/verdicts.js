// Judges each target from the measurements as met or missed.
import { casesOf, showSize } from "./cases.js";
import { CONTENDERS, MPIS } from "./contenders.js";
import { titleOf } from "./plan.js";
import { overSync, speedUp } from "./ratios.js";
import { figure, geometricMean } from "./statistics.js";
import { TARGETS } from "./targets.js";

/** @import { Case } from "./cases.js" */
/** @import { Session } from "./plan.js" */
/** @import { Row } from "./session.js" */
/** @import { Target } from "./targets.js" */
/** @typedef {{ case: string, target: string, measured: string, verdict: string }} Verdict */

const RIVALS = { MPI: MPIS, "Open MPI": ["openmpi"], Gloo: ["gloo"] };

/**
 * @param {Target} target
 * @param {Case[]} cases
 * @returns {string}
 */
function scopeOf({ ours, ops, mean }, cases) {
  const who = CONTENDERS[ours].title.replace("Rankwise ", "");
  const sizes = cases.map(({ bytes }) => bytes);
  const ends = new Set([Math.min(...sizes), Math.max(...sizes)]);
  const range = [...ends].map(showSize).join(" to ");
  if (ops.length === 1) return `${who}, ${ops[0]} of ${range}`;
  return `${who}, ${mean ? "geometric mean" : "each"} of ${cases.length} cases, ${range}`;
}

/**
 * @param {Target} target
 * @param {(Session & { rows: Row[] })[]} sessions
 * @returns {Verdict[]}
 */
function judgeTarget(target, sessions) {
  const { ours, rival, mean, atLeast, atMost, fromBytes = 0 } = target;
  const session = sessions.find((candidate) => titleOf(candidate) === titleOf(target));
  const rivals = RIVALS[rival] ?? [];
  const wanted = casesOf(target).filter(({ bytes }) => bytes >= fromBytes);
  const measured = (session?.rows ?? [])
    .filter(({ op, bytes }) => wanted.some((one) => one.op === op && one.bytes === bytes))
    .map((row) => ({ ...row, ratio: rival ? speedUp(row, ours, rivals) : overSync(row, ours) }))
    .filter(({ ratio }) => ratio)
    .toSorted((a, b) => a.ratio - b.ratio);
  if (measured.length === 0) return [];

  const worst = measured.at(rival ? 0 : -1);
  const ratio = mean ? geometricMean(measured.map((row) => row.ratio)) : worst.ratio;
  const limit = atLeast ?? atMost;
  const isMet = rival ? ratio >= atLeast : ratio <= atMost;
  const verdict = limit ? (isMet ? "met" : "MISSED") : "no target";
  const isWhole =
    measured.length === wanted.length && rivals.every((name) => session.contenders.includes(name));
  const unit = rival ? `${rival}'s speed` : "Sync's time";
  return [
    {
      case: `${titleOf(target)}, ${scopeOf(target, wanted)}`,
      target: limit
        ? `${rival ? "" : "within "}${Number(figure(limit))}× ${unit}`
        : `none; over ${unit}`,
      measured: `${figure(ratio)}×${mean ? "" : ` (${worst.op}, ${showSize(worst.bytes)})`}`,
      verdict: isWhole ? verdict : `${verdict} (partial run)`,
    },
  ];
}

/**
 * Targets of which nothing was measured are left out.
 * @param {(Session & { rows: Row[] })[]} sessions
 * @returns {Verdict[]}
 */
export const judgeSessions = (sessions) =>
  TARGETS.flatMap((target) => judgeTarget(target, sessions));
