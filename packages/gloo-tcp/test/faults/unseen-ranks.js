// Ranks with two sub-groups of the same members, which fail alike. Rank 0 looks at the first only.
import { setTimeout as sleep } from "node:timers/promises";
import { connectAll, die, failureOf } from "./common.js";

const byte = () => new Int8Array(1);

/** By cause: the call that rank 0 makes on each group, and what rank 1 does. */
const FAULTS = {
  mismatches: {
    call: (group) => group.barrier({ label: "a" }),
    strike: (groups) => Promise.allSettled(groups.map((group) => group.barrier({ label: "b" }))),
  },
  aborts: { strike: (groups) => Promise.all(groups.map((group) => group.abort("enough"))) },
  refusals: { call: (group) => group.send(byte(), 9), strike() {} },
  "an abort of their parent": { strike: (groups, parent) => parent.abort("enough") },
  "a kill": { strike: die },
};

export async function failAlike(context) {
  const { rank, args, tell, heard } = context;
  const { call = (group) => group.recv(byte(), 1), strike } = FAULTS[args.cause];
  const world = await connectAll(context);
  const parent = await world.newGroup([0, 1]);
  const groups = [await parent.newGroup([0, 1]), await parent.newGroup([0, 1])];
  if (rank === 1) {
    await heard("strike");
    await strike(groups, parent);
    return heard("leave");
  }
  const calls = groups.map(call);
  await tell("called");
  const first = await failureOf(() => calls[0]);
  while (groups[1].recentCalls().at(-1).state !== "failed") await sleep(5);
  const atClose = args.closes ? await failureOf(() => world.close()) : null;
  return { codes: [first.code, atClose?.code], readAlike: first.cause === atClose?.cause };
}

/** Rank 1 closes one sub-group after another without its part in a call, which rank 0 ignores. */
export async function leaveEarlyTwice(context) {
  const world = await connectAll(context);
  const failures = [];
  for (let round = 0; round < 2; round++) {
    const group = await world.newGroup([0, 1]);
    if (world.rank === 0) void group.recv(byte(), 1);
    await world.barrier();
    failures.push(await failureOf(() => group.close()));
    await world.barrier();
  }
  await world.close();
  return failures;
}

async function failureIdOf(group) {
  const error = await group.barrier().catch((thrown) => thrown);
  return error.cause.failureId;
}

/** Rank 2 is killed. Each other rank gives the failure's id in four groups. */
export async function idsOfLoss(context) {
  const world = await connectAll(context);
  const reversed = await world.newGroup([2, 1, 0]);
  if (world.rank === 2) return context.heard("strike").then(die);
  const groups = [
    world,
    reversed,
    await reversed.newGroup([0, 1, 2]),
    await world.newGroup([world.rank, 2]),
  ];
  await context.tell("grouped");
  return Promise.all(groups.map(failureIdOf));
}

/** Rank 1 aborts two groups of the same members, in the same words. Gives each failure's id. */
export async function idsOfAborts(context) {
  const world = await connectAll(context);
  const groups = [await world.newGroup([0, 1, 2]), await world.newGroup([0, 1, 2])];
  if (world.rank === 1) for (const group of groups) await group.abort("enough");
  const ids = await Promise.all(groups.map(failureIdOf));
  await world.barrier();
  await world.close();
  return ids;
}
