// Scenarios in which rank 1 of three leaves, and the two others shrink the group.
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, until, valuesOf } from "./helpers.js";

const doubles = controls();

/** Gives what `goOn` does, and how the survivors' communicators were made. */
async function loseRankOne(group, goOn, injectedOnRankTwo) {
  if (group.rank === 2 && injectedOnRankTwo) doubles.inject(injectedOnRankTwo, 2);
  await group.barrier();
  if (group.rank === 1) {
    await Promise.all([group.recvObject(0), group.recvObject(2)]);
    await outcome(() => group.close());
    return undefined;
  }
  // Objects have no kernel, which rank 1's going could give an error of NCCL's own.
  await outcome(() => group.sendObject("ready", 1).then(() => group.recvObject(1)));
  let result;
  const calls = await growth(doubles, ["ncclCommShrink", "ncclCommInitRankConfig"], async () => {
    const survivors = await group.shrink();
    result = await goOn(survivors);
    await survivors.close();
  });
  await group.close();
  // The world's alone.
  await until(() => doubles.counter("communicators") === 1);
  return { result, shrinks: calls.ncclCommShrink, inits: calls.ncclCommInitRankConfig };
}

async function gatherWorldRanks(group) {
  const all = filled(2, -1);
  await group.allGatherSingle(all, filled(1, group.ranks[group.rank]));
  return valuesOf(all);
}

export const byNccl = (group) => loseRankOne(group, gatherWorldRanks);

export const afterOldGroupCloses = (group) =>
  loseRankOne(group, (survivors) => group.close().then(() => gatherWorldRanks(survivors)));

export const neverUsed = (group) => loseRankOne(group, () => "unused");

export const revokeFails = (group) => loseRankOne(group, gatherWorldRanks, "ncclCommRevoke");

export const shrinkFails = (group) =>
  loseRankOne(
    group,
    async (survivors) => {
      const { code } = await outcome(() => survivors.barrier());
      const again = await survivors.shrink();
      return [code, await gatherWorldRanks(again).finally(() => again.close())];
    },
    "ncclCommShrink",
  );
