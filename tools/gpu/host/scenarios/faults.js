// Scenarios in which one rank is late, aborts or is killed. Each must end in the verdict that names it.
import assert from "node:assert/strict";
import {
  MIB,
  assertFilled,
  checkSum,
  connectedGroupOfAll,
  filled,
  newGroupOfAll,
  range,
  sumOf,
  termOf,
} from "./helpers.js";

/** @import { DistErrorCode, ProcessGroup } from "@rankwise/core" */
/** @import { Scenario } from "./helpers.js" */

/** The rank at fault. */
const FAULTY = 1;
const SOON = { timeoutMs: 1500 };
/** More copies than a stream can queue, so that CUDA blocks the thread that makes them. */
const HOST_ARRAYS = 1100;
/** The faulty rank makes only the first half of these, so the others' kernels are left waiting. */
const QUEUED_CALLS = 8;

/** @type {(call: Promise<unknown>, code: DistErrorCode) => Promise<void>} */
const assertVerdict = (call, code) => assert.rejects(call, { code, ranks: [FAULTY] });

/**
 * Every rank but the faulty one makes `call`.
 * @type {(world: ProcessGroup, group: ProcessGroup, call: () => Promise<void>) => Promise<void>}
 */
async function timeOut(world, group, call) {
  // Objects use no kernel. The first keeps a healthy rank from being late too.
  await world.allGatherObject("ready");
  if (group.rank !== FAULTY) await assertVerdict(call(), "ERR_DIST_TIMEOUT");
  await world.allGatherObject("timed out");
  // Nobody sends, so only the verdict can end this call, however late it arrives.
  await assertVerdict(group.recvObject((group.rank + 1) % group.size), "ERR_DIST_TIMEOUT");
  await checkSum(world, "the world's sum after another group's timeout");
}

/** @type {(group: ProcessGroup, lostRanks: number[]) => Promise<void>} */
async function checkShrink(group, lostRanks) {
  const survivors = await group.shrink();
  assert.deepEqual(survivors.recovery.lostRanks, lostRanks);
  assert.deepEqual(
    survivors.ranks,
    group.ranks.filter((rank) => !lostRanks.includes(rank)),
  );
  await checkSum(survivors, "the survivors' sum");
  await survivors.close();
}

/** @type {Scenario} */
export async function timeoutOfAFirstCall(world) {
  const [group, x] = [await newGroupOfAll(world), filled(1000, 1)];
  await timeOut(world, group, () => group.allReduce(x, SOON));
  await group.close();
}

/** @type {Scenario} */
export async function timeoutUnderAKernel(world) {
  const [group, x] = [await connectedGroupOfAll(world), filled(MIB, 1)];
  await timeOut(world, group, () => group.allReduce(x, SOON));
  await checkShrink(group, []);
  await group.close();
}

/** @type {Scenario} */
export async function timeoutOfAFullStream(world) {
  const group = await connectedGroupOfAll(world);
  const arrays = range(HOST_ARRAYS).map(() => new Float32Array(16));
  await timeOut(world, group, () => group.allReduceCoalesced(arrays, SOON));
  await group.close();
}

/**
 * The faulty rank strikes once its first sum has ended, with more in flight on every rank. An
 * aborted kernel can hand its peers wrong data, so each call must give the right sum or the verdict.
 * @type {(world: ProcessGroup, group: ProcessGroup, code: DistErrorCode, strike: () => Promise<void>) => Promise<void>}
 */
async function interrupt(world, group, code, strike) {
  const isFaulty = group.rank === FAULTY;
  const healthy = range(group.size).filter((rank) => rank !== FAULTY);
  const completable = QUEUED_CALLS / 2;
  const tensors = range(isFaulty ? completable : QUEUED_CALLS).map(() =>
    filled(4 * MIB, termOf(group)),
  );

  if (isFaulty) await Promise.all(healthy.map((rank) => world.recvObject(rank)));
  const sums = tensors.map((x) => ({ x, call: group.allReduce(x) }));
  const settled = Promise.allSettled(sums.map(({ call }) => call));
  await (isFaulty ? sums[0]?.call.then(strike) : world.sendObject("queued", FAULTY));

  const outcomes = await settled;
  for (const [index, { x, call }] of sums.entries()) {
    if (index < completable && outcomes[index]?.status === "fulfilled") {
      assertFilled(x, sumOf(group), `sum ${index}`);
    } else {
      await assertVerdict(call, code);
    }
  }
}

/** @type {Scenario} */
export async function abortUnderAKernel(world) {
  const group = await connectedGroupOfAll(world);
  await interrupt(world, group, "ERR_DIST_ABORTED", () => group.abort());
  await checkSum(world, "the world's sum after another group's abort");
  await group.close();
}

/** @type {Scenario} */
export async function killUnderAKernel(world, { die }) {
  const group = await connectedGroupOfAll(world);
  await interrupt(world, group, "ERR_DIST_PEER_LOST", die);
  await assertVerdict(world.barrier(), "ERR_DIST_PEER_LOST");
  await checkShrink(group, [FAULTY]);
}
