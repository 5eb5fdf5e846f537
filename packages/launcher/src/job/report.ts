// Makes one report out of all that went wrong in a job: the rank at fault first, and each error once.
import { groupBy } from "../group-by.js";
import { causesFirst, describeFailure, suspects } from "./failure.js";
import type { Account, Failure, StuckWorker } from "./failure.js";

/** The cause must stay on the screen, so the launchers print any further errors before the report. */
const MAX_ERRORS = 3;
const MAX_RANKS_LISTED = 16;

/** Has the root cause's status. */
export function combineFailures(
  failures: readonly Failure[],
  stuck: readonly StuckWorker[],
): Failure | undefined {
  const [cause, ...others] = causesFirst(failures);
  if (!cause) return undefined;
  const withheld = others.filter(({ worker }) => worker?.isWithheld);
  const byError = [...groupBy([cause, ...withheld], errorOf).values()].slice(0, MAX_ERRORS);
  const errors = byError.flatMap(describeAlike);
  const named = describeStuck(stuck);
  const unheard = suspects(failures);
  if (named.length === 0 && unheard.length > 0 && cause.worker?.bystander) {
    named.push({ summary: `the fault lies with ${listRanks(unheard)}, as this error says` });
  }
  const [head, ...rest] = cause.worker?.bystander ? [...named, ...errors] : [...errors, ...named];

  const covered = new Set(byError.flat());
  const uncovered = ranksOf(others.filter((failure) => !covered.has(failure)));
  if (uncovered.length > 0) rest.push({ summary: `${listRanks(uncovered)} failed too` });
  return {
    ...cause,
    summary: head!.summary,
    detail: [head!.detail, ...rest.map(describeFailure)].filter(Boolean).join("\n"),
    covers: [...ranksOf([...covered]), ...stuck.map(({ rank }) => rank)],
  };
}

const errorOf = ({ worker, detail }: Failure) => worker?.fault?.message ?? detail;

const ranksOf = (failures: readonly Failure[]): number[] =>
  failures.flatMap(({ worker }) => worker?.rank ?? []);

const framesOf = ({ worker }: Failure): string | undefined => worker?.frames;

/** Gives the first in full. The others have the same error, so only another stack is news. */
function describeAlike([first, ...others]: Failure[]): Account[] {
  const echoes = [...groupBy(others, framesOf).values()].map((group) => {
    const summary = `${listRanks(ranksOf(group))} had the same error`;
    const detail = framesOf(group[0]!);
    return !detail || detail === framesOf(first!)
      ? { summary }
      : { summary: `${summary}, here:`, detail };
  });
  return [first!, ...echoes];
}

function describeStuck(stuck: readonly StuckWorker[]): Account[] {
  const byRank = stuck.toSorted((a, b) => a.rank - b.rank);
  return [...groupBy(byRank, ({ detail }) => detail).values()].flatMap(([first, ...others]) => {
    const ranks = others.map(({ rank }) => rank);
    return [first!, ...(ranks.length > 0 ? [{ summary: `${listRanks(ranks)} likewise` }] : [])];
  });
}

function listRanks(ranks: readonly number[]): string {
  const listed = ranks.toSorted((a, b) => a - b).slice(0, MAX_RANKS_LISTED);
  const more = ranks.length > listed.length ? ` and ${ranks.length - listed.length} more` : "";
  return `rank${ranks.length > 1 ? "s" : ""} ${listed.join(", ")}${more}`;
}
