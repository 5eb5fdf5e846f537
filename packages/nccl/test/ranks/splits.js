// How the sub-groups of four ranks get their communicators.
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, until } from "./helpers.js";

const doubles = controls();

async function worldRanksOf(group) {
  if (!group) return null;
  const all = filled(group.size, -1);
  await group.allGatherSingle(all, filled(1, group.ranks[group.rank]));
  return [...all.download()];
}

const making =
  (make, { isParentUsed = true } = {}) =>
  async (group, world) => {
    if (isParentUsed) await group.allReduce(filled(1, 0));
    await world.barrier();
    let members;
    const made = await growth(doubles, ["ncclCommSplit", "ncclCommInitRankConfig"], async () => {
      await world.barrier();
      members = [];
      for (const child of await make(group)) members.push(await worldRanksOf(child));
      await group.close();
    });
    // The world's alone.
    await until(() => doubles.counter("communicators") === 1);
    return { members, splits: made.ncclCommSplit, inits: made.ncclCommInitRankConfig };
  };

const splitting = (choose, options) =>
  making(async (g) => [await g.split(choose(g.rank))], options);

export const byColorAndKey = splitting((rank) => ({ color: rank % 2, key: -rank }));

export const leavingOneOut = splitting((rank) => ({ color: rank === 0 ? null : 7 }));

export const mesh = making(async (g) => Object.values(await g.mesh({ dp: 2, tp: 2 })));

export const fractionalKeys = splitting((rank) => ({ color: 0, key: [0.1, 0.2, 0.4, 0.3][rank] }));

export const hugeColor = splitting((rank) => ({ color: rank < 2 ? 2 ** 32 : 0 }));

export const ofAnUnusedGroup = splitting(() => ({ color: 0 }), { isParentUsed: false });

export const neverUsed = making((g) => g.split({ color: 0 }).then(() => []));

// The split waits its turn behind a first call, and then under a kernel that waits for the parent.
export async function closedBeforeItIsMade(group, world) {
  const [x, y, unused] = [filled(1, 1), filled(1, 1), await world.newGroup(world.ranks)];
  await group.allReduce(x);
  await world.allReduce(y);
  const isLate = world.rank === 3;
  const calls = isLate ? [] : [unused.allReduce(filled(1, 0)), world.allReduce(y)];
  const closing = (await group.split({ color: 0 })).close();
  await group.allReduce(x);
  if (isLate) calls.push(unused.allReduce(filled(1, 0)), world.allReduce(y));
  await Promise.all([...calls, closing]);
  await unused.close();
  return x.download()[0];
}

// Rank 3 never enters ncclCommSplit, so the others stay there until the parent is aborted.
export async function closedWhileItsSplitIsStuck(group) {
  await group.allReduce(filled(1, 0));
  if (group.rank === 3) process.env.NCCL_COMM_SPLIT_SHARE_RESOURCES = "1";
  const [unused, used] = [await group.split({ color: 0 }), await group.split({ color: 0 })];
  delete process.env.NCCL_COMM_SPLIT_SHARE_RESOURCES;
  await unused.close();
  const { code } = await outcome(() => used.allReduce(filled(1, 0), { timeoutMs: 200 }));
  await used.close();
  return code;
}

// Rank 0 makes its sub-group only after a later collective, and the others before it.
export const awaitedLater = making(async (g) => {
  const child = g.split({ color: 0 });
  if (g.rank !== 0) await child;
  g.allReduceSync(filled(77, 0));
  return [await child];
});
