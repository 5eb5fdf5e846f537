// Says where a traced job's time went: by operation, and by the rank that the others waited for.
import { groupBy, nameOf } from "./parts.js";
import type { Call, Job } from "./parts.js";

const MAX_ROWS = 12;

interface Wait {
  /** The rank that was waited for. */
  readonly rank: number;
  readonly ms: number;
}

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

/** A collective's calls, in the order in which they came, and the traced members that made none. */
function collectivesOf({ calls, groups, processes }: Job): { calls: Call[]; absent: number[] }[] {
  const numbered = calls.filter(({ sequence }) => sequence > 0);
  const byNumber = groupBy(numbered, ({ group, sequence }) => `${group}/${sequence}`);
  return Array.from(byNumber.values(), (calls) => {
    const present = new Set(calls.map(({ rank }) => rank));
    const members = groups.get(calls[0]!.group)!;
    return { calls, absent: members.filter((rank) => processes.has(rank) && !present.has(rank)) };
  });
}

function analyse(job: Job): { waits: Wait[]; endings: string[] } {
  const waits: Wait[] = [];
  const endings: string[] = [];
  const brokenGroups = new Set<string>();
  for (const { calls, absent } of collectivesOf(job)) {
    const last = calls.at(-1)!;
    const stuck = calls.filter(({ state }) => state !== "completed");
    if (absent.length === 0 && calls.length > 1) {
      const ms = sum(calls.map((call) => Math.min(call.endedAt, last.startedAt) - call.startedAt));
      waits.push({ rank: last.rank, ms });
    } else if (absent.length > 0 && stuck.length > 0 && !brokenGroups.has(last.group)) {
      brokenGroups.add(last.group);
      waits.push(...absent.map((rank) => ({ rank, ms: sum(stuck.map(durationOf)) })));
      const waiting = named(stuck.map(({ rank }) => rank));
      endings.push(`${named(absent)} never called ${nameOf(last)}, in which ${waiting} waited`);
    }
  }
  for (const call of job.calls) {
    if (call.peer === undefined || !call.method.startsWith("recv")) continue;
    waits.push({ rank: job.groups.get(call.group)![call.peer]!, ms: durationOf(call) });
  }
  const pending = job.calls.filter(({ state }) => state === "pending");
  for (const [name, calls] of [...groupBy(pending, nameOf)].slice(0, MAX_ROWS)) {
    endings.push(`${named([...new Set(calls.map(({ rank }) => rank))])} ended during ${name}`);
  }
  return { waits, endings };
}

export function summarize(jobs: readonly Job[]): string[] {
  const analyses = jobs.map(analyse);
  const waits = groupBy(
    analyses.flatMap((analysis) => analysis.waits),
    ({ rank }) => rank,
  );
  return [
    ...timeByOperation(jobs.flatMap(({ calls }) => calls)),
    ...table(
      ["the others waited for", "total ms", "times"],
      Array.from(waits, ([rank, all]) => [
        `rank ${rank}`,
        sum(all.map(({ ms }) => ms)),
        all.length,
      ]),
    ),
    ...analyses.flatMap(({ endings }) => endings),
  ];
}
