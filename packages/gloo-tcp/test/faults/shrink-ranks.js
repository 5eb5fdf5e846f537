// Ranks that lose members and shrink. The test kills or freezes them once all say "working".
import { connectAll, failureOf } from "./common.js";

/** Proves that `group` works, and closes it. */
async function exercise(group) {
  const sum = Int32Array.of(group.ranks[group.rank]);
  await group.allReduce(sum);
  await group.close();
  return { ranks: group.ranks, ...group.recovery, sum: sum[0] };
}

async function shrinkAndGoOn(group, options) {
  let next;
  const failure = await failureOf(async () => (next = await group.shrink(options)));
  await group.close();
  return failure ?? exercise(next);
}

async function workUntilFailure(group, { tell }, topic = "working") {
  for (let call = 0; call < 3; call++) await group.barrier();
  await tell(topic);
  await failureOf(() => group.recv(new Int8Array(1), "any"));
}

export async function survive(context) {
  const world = await connectAll(context);
  // Never used: that it fails too must spoil neither `close()` nor the exit code.
  if (context.args.child) await world.newGroup(context.args.child);
  await workUntilFailure(world, context);
  if (context.args.late?.includes(world.rank)) await context.heard("ask");
  const { timeoutMs, quorum } = context.args;
  const result = shrinkAndGoOn(world, { timeoutMs, quorum });
  // By then its first report has left.
  setTimeout(() => void context.tell("asked"), 20);
  return result;
}

export async function surviveTwice(context) {
  const world = await connectAll(context);
  await workUntilFailure(world, context);
  const [group, same] = await Promise.all([world.shrink(), world.shrink()]);
  await world.close();
  await workUntilFailure(group, context, "working again");
  return { ...(await shrinkAndGoOn(group)), isSame: group === same };
}

/** The root's broadcasts get ahead, since rank 1 stops after one. */
export async function runAhead(context) {
  const world = await connectAll(context);
  const x = new Int8Array(1);
  const calls = world.rank === 1 ? 1 : 3;
  for (let call = 0; call < calls; call++) await world.broadcast(x, 0);
  await context.tell("working");
  await failureOf(() => world.recv(x, "any"));
  return { sequence: world.sequence, ...(await shrinkAndGoOn(world)) };
}

export async function shrinkSubgroup(context) {
  const world = await connectAll(context);
  const group = await world.newGroup([3, 1, 2]);
  if (!group) {
    await context.tell("working");
    await failureOf(() => world.barrier());
    return world.close();
  }
  await workUntilFailure(group, context);
  const next = await group.shrink();
  await world.close();
  return exercise(next);
}

/** Rank 0 shrinks while the others wait in a call, and then blocks until they are through. */
export async function shrinkUnprovoked(context) {
  const world = await connectAll(context);
  const interrupted = world.rank > 0 && (await failureOf(() => world.barrier()));
  const group = await world.shrink();
  if (world.rank === 0) group.barrierSync();
  else await group.barrier();
  return { ...(await exercise(group)), interrupted };
}

export async function giveUp(context) {
  const world = await connectAll(context);
  if (world.rank === 1) return context.heard("leave").then(() => world.abort());
  const controller = new AbortController();
  const shrinking = world.shrink({ signal: controller.signal });
  setTimeout(
    () => (context.args.abort ? void world.abort("enough") : controller.abort("enough")),
    20,
  );
  const failure = await failureOf(() => shrinking);
  await world.close();
  return failure;
}
