// One rank's part in the failure cases: it meets each fault in a new world, and checks the verdict.
import type { DistError } from "../../../errors.js";
import { initProcessGroup } from "../../../init.js";
import type { RankContext } from "../../harness/protocol.js";
import type { BackendFactory } from "../profile.js";
import { Trial } from "../trial.js";
import { CASES, FAULTY, MEMBERS, allReduce } from "./cases.js";

type Context = RankContext<{ module: string; name: string; args: unknown }>;
type Report = { cause: string | undefined; completed: number };

/** What `calls` fail with, or nothing. A failed call's tensors are undefined, so they go unchecked. */
async function failureOf(trial: Trial, calls: Promise<unknown>) {
  const error = await calls.then(() => undefined).catch((thrown: DistError) => thrown);
  await trial.releaseAll();
  const cause = (error?.cause as Error | undefined)?.message;
  const ranks = error?.ranks?.toSorted((a, b) => a - b);
  return { verdict: error && { code: error.code, ranks }, cause };
}

async function runCase(index: number, { args, tell, heard }: Context): Promise<string[]> {
  const { sync, value: spec } = CASES[index]!;
  const { code, ranks = [FAULTY], signal, shrinks } = spec;
  const factories = (await import(args.module)) as Record<string, BackendFactory>;
  // Only a freeze may be found by silence. The short timeout still holds on a busy machine.
  const heartbeatTimeoutMs = signal === "SIGSTOP" ? 2000 : 600_000;
  const { backend, ...profile } = factories[args.name]!({ heartbeatTimeoutMs, args: args.args });
  const world = new Trial(await initProcessGroup({ backend }), profile, sync);
  const trial = world.on((await world.group.newGroup(MEMBERS))!);
  // A group's first call may take seconds, so it comes before any short timeout.
  for (const each of [world, trial]) await each.checkUsable("making the group");

  // The faulty rank goes last: a mismatch lists only the ranks that have reached the call.
  const isFaulty = trial.rank === FAULTY;
  await (isFaulty ? heard("ready") : tell("ready"));
  const calls = isFaulty ? spec.faulty(trial, { tell, heard }) : spec.healthy(trial);
  const first = await failureOf(trial, calls);
  await tell("failed", { cause: first.cause, completed: trial.group.sequence - 1 });
  const reports = await heard<Report[]>("failed");
  if (!isFaulty || code === "ERR_DIST_MISMATCH" || code === "ERR_DIST_TIMEOUT") {
    trial.equal("the verdict", first.verdict, { code, ranks });
    trial.equal("the cause, against the group's rank 0,", first.cause, reports[0]!.cause);
    trial.equal("a later call's failure", await failureOf(trial, allReduce(trial)), first);
  }

  if (!signal) {
    await world.checkUsable("another group's failure");
  } else if (isFaulty) {
    if (shrinks) await trial.rejects("shrink", "ERR_DIST_NO_QUORUM", trial.group.shrink());
    await world.group.abort();
  } else {
    const { verdict } = await failureOf(world, allReduce(world));
    world.equal("another group's verdict", verdict, { code, ranks: [MEMBERS[FAULTY]] });
    if (shrinks) await checkShrink(trial, Math.min(...reports.map(({ completed }) => completed)));
  }
  await world.group.close();
  return trial.faults.map((fault) => `rank ${trial.rank}: ${fault}`);
}

async function checkShrink(trial: Trial, lastCompleted: number): Promise<void> {
  const shrunk = await trial.group.shrink();
  trial.equal("the shrunk group's ranks", shrunk.ranks, MEMBERS.toSpliced(FAULTY, 1));
  trial.equal("its recovery", shrunk.recovery, {
    lastCompleted,
    lostRanks: [FAULTY],
    joinedRanks: [],
  });
  await trial.on(shrunk).checkUsable("shrink");
  await shrunk.close();
}

/** Runs each case that it is told to, until it is killed. A topic holds one value, so each is numbered. */
export default async function runCases(context: Context): Promise<never> {
  for (let turn = 0; ; turn++) {
    const tell = (topic: string, value?: unknown) => context.tell(`${topic} ${turn}`, value);
    const heard = <T>(topic: string) => context.heard<T>(`${topic} ${turn}`);
    await tell("done", await runCase(await heard("case"), { ...context, tell, heard }));
  }
}
