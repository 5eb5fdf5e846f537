// Ranks among which a bystander stands between the one at fault and the one that waits.
import { connectAll, die, failureOf } from "./common.js";

const byte = () => new Int8Array(1);

/** Rank 0 meets the first fault with rank 1, which then `reacts`. Rank 2 waits for rank 1 alone. */
export async function chain(context) {
  const { rank, args, tell, heard } = context;
  const world = await connectAll(context);
  const [near, far] = [await world.newGroup([0, 1]), await world.newGroup([1, 2])];
  await tell("grouped");
  if (rank === 2) return failureOf(() => far.barrier());
  if (rank === 0 && args.fault === "kill") return heard("strike").then(die);
  await heard("strike");
  const failure = await failureOf(() => near.barrier({ label: `rank ${rank}'s` }));
  if (rank === 0) return heard("leave");
  await tell("failed", failure);
  const reactions = { exit: () => process.exit(1), close: () => world.close(), die };
  return reactions[args.reacts]();
}

/** Rank 0 is killed and the others shrink. Then rank 1 exits for reasons of its own. */
export async function exitAfterShrink(context) {
  const world = await connectAll(context);
  if (world.rank === 0) return context.heard("strike").then(die);
  await failureOf(() => world.barrier());
  const group = await world.shrink();
  await group.barrier();
  if (world.rank === 1) return context.heard("exit").then(() => process.exit(1));
  await context.tell("shrunk");
  return failureOf(() => group.barrier());
}

/** Rank 0 times out on rank 1, which waits for rank 2, in the world or in a group of their own. */
export async function waitInLine(context) {
  const { rank, args, tell, heard } = context;
  const world = await connectAll(context);
  if (rank === 0)
    return heard("wait").then(() => failureOf(() => world.recv(byte(), 1, args.call)));
  const group = args.apart ? await world.newGroup([1, 2]) : world;
  if (rank === 1) void group.recv(byte(), group.size - 1);
  await tell("in line");
  return heard("leave");
}

/** The first member, who would coordinate the diagnosis, never makes the group. */
export async function groupNeverMade(context) {
  const world = await connectAll(context);
  if (world.rank > 0) {
    const group = await world.newGroup([0, 1, 2]);
    const failure = await failureOf(() => group.barrier({ timeoutMs: 1500 }));
    await context.tell("failed", failure);
  }
  return context.heard("leave");
}
