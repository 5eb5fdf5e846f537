// Cases for sub-groups: who is in them, in what order, that they work side by side, and their end.
import type { ProcessGroup } from "../../../process-group.js";
import { checkExchange } from "../exchange.js";
import { LARGE, range } from "../trial.js";
import type { Case, Trial } from "../trial.js";

/** Checks that `group` is the parent's ranks `members`, in that order, and that data goes by them. */
async function checkMembers(parent: Trial, group: ProcessGroup | null, members: number[]) {
  if (!members.includes(parent.rank)) return parent.equal("a non-member's group", group, null);
  const trial = parent.on(group!);
  const worldRanks = members.map((member) => parent.group.ranks[member]);
  trial.equal("the group's ranks", [...trial.group.ranks], worldRanks);
  trial.equal("this rank's place", trial.rank, members.indexOf(parent.rank));
  const gathered = await trial.tensor(
    members.map(() => -1),
    members,
  );
  await trial.call("allGatherSingle", gathered, await trial.tensor([parent.rank]));
  await trial.verify(`an allGatherSingle in [${members.join()}]`);
  await checkExchange(trial, { method: "reduce", count: LARGE, root: trial.size - 1 });
  await checkExchange(trial, { method: "batchSendRecv", count: 3 });
}

async function checkAndClose(parent: Trial, group: ProcessGroup | null, members: number[]) {
  await checkMembers(parent, group, members);
  await group?.close();
}

export const groupCases: Record<string, Case> = {
  async "newGroup keeps the order given, and nests"(trial) {
    const reversed = range(trial.size).toReversed();
    const group = (await trial.group.newGroup(reversed))!;
    await checkMembers(trial, group, reversed);
    const evens = range(trial.size).filter((rank) => rank % 2 === 0);
    await checkMembers(trial.on(group), await group.newGroup(evens), evens);
    await group.close();
  },

  async "newGroup needs only its members, and may be repeated"(trial) {
    const last = trial.size - 1;
    for (const other of [last, Math.min(1, last), last]) {
      const members = [...new Set([other, 0])];
      if (!members.includes(trial.rank)) continue;
      await checkAndClose(trial, await trial.group.newGroup(members), members);
    }
  },

  async "split goes by color, then key, then rank"(trial) {
    const colorOf = (rank: number) => (rank === 2 ? null : rank % 2);
    const keyOf = (rank: number) => (rank < 3 ? 1 : -1);
    const color = colorOf(trial.rank);
    const alike = range(trial.size).filter((rank) => color !== null && colorOf(rank) === color);
    const members = [...alike.filter((rank) => rank >= 3), ...alike.filter((rank) => rank < 3)];
    await checkAndClose(trial, await trial.group.split({ color, key: keyOf(trial.rank) }), members);
  },

  async "mesh has its last axis innermost"(trial) {
    const { rank, size } = trial;
    const inner = size % 2 === 0 ? 2 : size;
    const mesh = await trial.group.mesh({ outer: size / inner, inner });
    const column = range(size).filter((other) => other % inner === rank % inner);
    const row = range(inner).map((step) => rank - (rank % inner) + step);
    await checkAndClose(trial, mesh.outer, column);
    await checkAndClose(trial, mesh.inner, row);
  },

  async "splitByHost joins the ranks that localRank and localSize count"(trial) {
    const { group, size } = trial;
    const { localRank, localSize } = group;
    const host = await group.splitByHost();
    const members = range(size).filter((rank) => host.ranks.includes(group.ranks[rank]!));
    trial.equal("the rank and size on the host", [localRank, localSize], [host.rank, host.size]);
    await checkAndClose(trial, host, members);
    const reversed = (await group.newGroup(range(size).toReversed()))!;
    trial.equal("a reversed group's localRank", reversed.localRank, localSize - 1 - localRank);
    await reversed.close();
  },

  async "a group has the timeout that it is given, or else its parent's"(trial) {
    const { group, size } = trial;
    const { timeoutMs } = group;
    const parent = (await group.newGroup(range(size), { timeoutMs: 700_000 }))!;
    const children = [await parent.split({ color: 0 })];
    parent.timeoutMs = Infinity;
    children.push(await parent.splitByHost());
    children.push((await parent.mesh({ all: size }, { timeoutMs: 800_000 })).all);
    const timeouts = [group, parent, ...children].map((each) => each.timeoutMs);
    trial.equal("the timeouts", timeouts, [timeoutMs, Infinity, 700_000, Infinity, 800_000]);
    await trial.on(parent).checkUsable("a new timeout");
    await parent.close();
  },

  async "groups progress side by side, even while a call blocks"(trial) {
    if (trial.departs("overtaking")) return;
    const { group, rank, size } = trial;
    const twin = (await group.newGroup(range(size)))!;
    const x = await trial.pattern(LARGE, [1, 1], [size, size]);
    const y = await trial.pattern(LARGE, [2, 3], [2 * size, 3 * size]);
    if (rank === 0) {
      await Promise.all([twin.allReduce(y), trial.call("allReduce", x)]);
    } else {
      await trial.on(twin).call("allReduce", y);
      await trial.call("allReduce", x);
    }
    await twin.close();
  },

  async "close finishes what is pending, and ends a group and its children only"(trial) {
    const { size } = trial;
    const group = (await trial.group.newGroup(range(size)))!;
    const child = (await group.newGroup(range(size)))!;
    const x = await trial.pattern(LARGE, [1, 1], [size, size]);
    await trial.delay(0);
    const pending = group.allReduce(x);
    await group.close();
    await trial.verify("a call that was pending at close");
    await pending;
    for (const closed of [group, child]) {
      await trial.rejects("use after close", "ERR_DIST_ABORTED", trial.on(closed).call("barrier"));
    }
    await trial.checkUsable("a child's close");
  },
};
