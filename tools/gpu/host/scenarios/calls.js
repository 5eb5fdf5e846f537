// Scenarios in which nothing should fail, but a GPU's limited room for kernels can cause a deadlock.
import assert from "node:assert/strict";
import { premulSum } from "@rankwise/core";
import {
  MIB,
  assertFilled,
  checkSum,
  filled,
  newGroupOfAll,
  range,
  sumOf,
  termOf,
} from "./helpers.js";

/** @import { Scenario } from "./helpers.js" */

/** Nine receives of 1 MiB, if each were a running kernel, would fill an H100. */
const WAITING_RECEIVES = 12;

/** @type {Scenario} */
export async function waitingReceives(world) {
  const { rank, size } = world;
  const [next, previous] = [(rank + 1) % size, (rank + size - 1) % size];
  const inbox = range(WAITING_RECEIVES).map(() => filled(MIB, -1));
  const other = await newGroupOfAll(world);

  async function workAndSend() {
    for (const mib of [1, 8, 40]) {
      await checkSum(world, "a sum beside waiting receives");
      await checkSum(other, "another group's sum beside waiting receives");
      filled(mib * MIB, 0).dispose();
    }
    // No receive may be answered while any rank is still at work.
    await world.barrier();
    await Promise.all(inbox.map((_, id) => world.send(filled(MIB, 100 * rank + id), next)));
  }

  await Promise.all([...inbox.map((x) => world.recv(x, previous)), workAndSend()]);
  inbox.forEach((x, id) => assertFilled(x, 100 * previous + id, `message ${id}`));
  await other.close();
}

/**
 * The sender calls the collective before its send can end, and the receiver only afterwards.
 * @type {Scenario}
 */
export async function sendAcrossACollective(world) {
  const message = filled(4 * MIB, world.rank === 0 ? 7 : -1);
  if (world.rank === 1) await world.recv(message, 0);
  await Promise.all([
    world.rank === 0 && world.send(message, 1),
    checkSum(world, "the sum that a send crossed"),
  ]);
  if (world.rank === 1) assertFilled(message, 7, "the message");
}

/** @type {Scenario} */
export async function batchWithEveryPeer(world) {
  const { rank, size } = world;
  const receives = range(size).map((from) => ({ recv: filled(MIB, -1), from }));
  const sends = range(size).map((to) => ({ send: filled(MIB, 100 * rank + to), to }));
  await world.batchSendRecv([...receives, ...sends]);
  for (const { recv, from } of receives) {
    assertFilled(recv, 100 * from + rank, `the message from rank ${from}`);
  }
}

/** @type {Scenario} */
export async function splitAndMesh(world) {
  const { rank, size } = world;
  const inner = size % 2 === 0 ? 2 : size;
  const half = await world.split({ color: rank % 2, key: -rank });
  const mesh = await world.mesh({ outer: size / inner, inner });
  const groups = [half, mesh.outer, mesh.inner];
  /** @type {(colorOf: (rank: number) => number) => number[]} */
  const alike = (colorOf) => range(size).filter((other) => colorOf(other) === colorOf(rank));
  assert.deepEqual(
    groups.map(({ ranks }) => ranks),
    [alike((r) => r % 2).toReversed(), alike((r) => r % inner), alike((r) => r - (r % inner))],
  );

  // All at once, so that the communicators are made and used side by side.
  const sums = groups.map((group) => ({ group, x: filled(MIB, termOf(group)) }));
  await Promise.all(sums.map(({ group, x }) => group.allReduce(x)));
  for (const { group, x } of sums) {
    assertFilled(x, sumOf(group), `the sum of ranks ${group.ranks.join()}`);
    await group.close();
  }
}

/**
 * Before 2.29.7, NCCL drops the last elements of these in a group of one.
 * @type {Scenario}
 */
export async function scalingOnOneRank(world) {
  const length = 4097;
  // In place, an average of one rank would look right even if it were left undone.
  const [x, average, scaled] = [filled(length, 3), filled(length, -1), filled(length, -1)];
  await world.reduceScatterSingle(average, x, { op: "avg" });
  assertFilled(average, 3, "the average");
  await world.reduceScatterSingle(scaled, x, { op: premulSum(2) });
  assertFilled(scaled, 6, "premulSum's output");
  await world.allReduce(x, { op: premulSum(0.5) });
  assertFilled(x, 1.5, "premulSum in place");
}
