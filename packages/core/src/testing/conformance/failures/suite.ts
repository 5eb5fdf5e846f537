// Runs the failure cases: it starts the ranks, keeps them in step and signals the faulty one.
import { packageFile } from "@rankwise/store/runtime";
import { startRanks } from "../../harness/job.js";
import type { RanksOptions, RunningRanks } from "../../harness/job.js";
import { describeOutcome } from "../../harness/rank.js";
import type { Rank } from "../../harness/rank.js";
import type { CaseResult, ConformanceOptions } from "../suite.js";
import { CASES, FAULTY, MEMBERS } from "./cases.js";

/** `name` and `args` are the `BackendFactory`'s. `timeoutMs` is for each set of processes. */
export type FailureConformanceOptions = Omit<RanksOptions, "size" | "threads"> &
  Pick<ConformanceOptions, "only" | "onResult">;

/** The names of all failure cases, in the order that they run. */
export const FAILURE_CASES: readonly string[] = CASES.map(({ name }) => name);

async function runCase({ ranks }: RunningRanks, index: number, turn: number): Promise<string[]> {
  const { signal } = CASES[index]!.value;
  const healthy = MEMBERS.map((rank) => ranks[rank]!);
  const faulty = healthy.splice(FAULTY, 1)[0]!;
  const tellAll = (topic: string, value: unknown) =>
    ranks.forEach((rank) => rank.tell(`${topic} ${turn}`, value));
  const heard = <T>(topic: string, from: Rank[]) =>
    Promise.all(from.map((rank) => rank.heard<T>(`${topic} ${turn}`)));

  tellAll("case", index);
  tellAll("ready", await heard("ready", healthy));
  if (signal) await heard("looping", [faulty]).then(() => faulty.kill(signal));
  tellAll("failed", await heard("failed", healthy));
  const faults = await heard<string[]>("done", healthy);
  if (signal === "SIGSTOP") faulty.kill("SIGCONT");
  if (signal !== "SIGKILL") faults.push(...(await heard<string[]>("done", [faulty])));
  return faults.flat();
}

/** The first rank seen to end may only have lost another, so every rank that ended is described. */
async function describeCrash(job: RunningRanks, { message }: Error): Promise<string> {
  await job.stop();
  const outcomes = await Promise.all(job.ranks.map((rank) => rank.outcome));
  const others = outcomes
    .filter(({ error, signal }) => error || signal !== "SIGKILL")
    .map(describeOutcome)
    .filter((description) => !message.includes(description));
  return [message, ...others].join("\n");
}

/**
 * Causes each kind of failure among three processes that it starts, and gives all ranks' findings.
 * `module` exports a `BackendFactory`. A rank that throws, dies or hangs is a finding too.
 */
export async function runFailureConformance(
  module: URL,
  options: FailureConformanceOptions = {},
): Promise<CaseResult[]> {
  const { only, onResult, name: factory = "default", args: factoryArgs, ...rest } = options;
  const args = { module: module.href, name: factory, args: factoryArgs };
  const queue = [...CASES.entries()].filter(([, { name }]) => only?.(name) ?? true);
  const results: CaseResult[] = [];
  while (queue.length > 0) {
    const program = packageFile(
      "@rankwise/core",
      import.meta.url,
      "dist/testing/conformance/failures/rank.js",
    );
    const job = await startRanks(program, { ...rest, args, size: 3 });
    try {
      for (let turn = 0; queue.length > 0; turn++) {
        const [index, { name, value }] = queue.shift()!;
        const faults = await runCase(job, index, turn).catch(async (error: Error) => [
          await describeCrash(job, error),
        ]);
        results.push({ name, faults });
        onResult?.({ name, faults });
        if (faults.length > 0 || value.signal === "SIGKILL") break;
      }
    } finally {
      await job.stop();
    }
  }
  return results;
}
