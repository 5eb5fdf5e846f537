// Says where a traced job's time went: by operation, and by the rank that the others waited for.
import { chargeWaits, type Charge } from "./charges.js";
import { groupBy } from "../group-by.js";
import { isIdle, nameOf } from "./parts.js";
import type { Call, Job } from "./parts.js";
import { findWaits } from "./waits.js";

const MAX_ROWS = 12;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

const durationOf = ({ startedAt, endedAt }: Call): number => endedAt - startedAt;

const named = (ranks: readonly number[]): string =>
  `${ranks.length === 1 ? "rank" : "ranks"} ${ranks.toSorted((a, b) => a - b).join(", ")}`;

/** The rows with the most time, which is each row's first number. */
function table(heading: string[], rows: [string, number, ...(number | string)[]][]): string[] {
  if (rows.length === 0) return [];
  const top = rows.toSorted((a, b) => b[1] - a[1]).slice(0, MAX_ROWS);
  const cells = [
    heading,
    ...top.map(([name, ms, ...rest]) => [name, ms.toFixed(1), ...rest.map(String)]),
  ];
  const widths = heading.map((_, column) => Math.max(...cells.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(widths[0]!) : cell.padStart(widths[column]!);
  const more = rows.length > top.length ? [`and ${rows.length - top.length} more`] : [];
  return [...cells.map((row) => row.map(pad).join("  ")), ...more];
}

function timeByOperation(calls: readonly Call[]): string[] {
  return table(
    ["operation", "total ms", "calls", "mean ms", "max ms", "MiB"],
    Array.from(
      groupBy(calls, ({ method }) => method),
      ([method, alike]) => {
        const durations = alike.map(durationOf);
        const total = sum(durations);
        const figures = [
          total / alike.length,
          durations.reduce((a, b) => Math.max(a, b)),
          sum(alike.map(({ bytes }) => bytes)) / 2 ** 20,
        ];
        return [method, total, alike.length, ...figures.map((figure) => figure.toFixed(3))];
      },
    ),
  );
}

function analyse(job: Job): { charges: Charge[]; endings: string[] } {
  const { waits, broken } = findWaits(job);
  const endings = broken.map(({ calls, absent }) => {
    const waiting = named(calls.map(({ rank }) => rank));
    return `${named(absent)} never called ${nameOf(calls.at(-1)!)}, in which ${waiting} waited`;
  });
  const pending = job.calls.filter((call) => call.state === "pending" && !isIdle(call));
  for (const [name, calls] of [...groupBy(pending, nameOf)].slice(0, MAX_ROWS)) {
    endings.push(`${named([...new Set(calls.map(({ rank }) => rank))])} ended during ${name}`);
  }
  return { charges: chargeWaits(waits), endings };
}

export function summarize(jobs: readonly Job[]): string[] {
  const analyses = jobs.map(analyse);
  const charges = groupBy(
    analyses.flatMap((analysis) => analysis.charges),
    ({ rank }) => rank,
  );
  return [
    ...timeByOperation(jobs.flatMap(({ calls }) => calls.filter((call) => !isIdle(call)))),
    ...table(
      ["the others waited for", "total ms", "times"],
      Array.from(charges, ([rank, all]) => [
        `rank ${rank}`,
        sum(all.map(({ ms }) => ms)),
        all.length,
      ]),
    ),
    ...analyses.flatMap(({ endings }) => endings),
  ];
}
