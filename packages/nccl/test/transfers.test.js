// Sends and receives, on the doubles.
import { expect, test } from "vitest";
import { scenarios } from "./run.js";

const resultsOf = scenarios("transfers", { size: 3 });

test("a send can be a group's first call, with no call of its other members", async () => {
  expect(await resultsOf("firstCallIsASend")).toEqual([[0], [0], [2]]);
});

test("sends between collectives, small or large, make no communicator", async () => {
  expect(await resultsOf("sendsBetweenCollectives")).toEqual(Array(3).fill([0, undefined]));
});

test("a transfer that a collective waits for gets a pair's communicator, of 4 blocks", async () => {
  const onPair = [1, { values: [0], launches: 2, blocks: 4 }];
  const aside = [0, { values: [2], launches: 1, blocks: 0 }];
  expect(await resultsOf("crossesACollective")).toEqual([onPair, onPair, aside]);
});

test("twelve receives of 1 MiB that are posted first launch nothing, and complete", async () => {
  expect(await resultsOf("receivesPostedFirst")).toEqual([
    [0, [2]],
    [0, [0]],
    [0, [1]],
  ]);
});

test.each(["growingTensorsBesideAReceive", "growingTensorsBesideAKernel"])(
  "%s leave no block for each size",
  async (name) => {
    expect((await resultsOf(name))[0]).toBeLessThanOrEqual(128);
  },
);

test("two ranks go on, on a communicator of their own, after the third has closed", async () => {
  expect(await resultsOf("afterAMemberHasClosed")).toEqual([
    [1, [0]],
    [1, [0]],
    [0, [2]],
  ]);
});

test("two ranks need not wait for the third to make the group", async () => {
  expect(await resultsOf("withoutAMember")).toEqual([
    [[0], [3]],
    [[0], [3]],
    [[2], [3]],
  ]);
});

test("a batch is one NCCL group, and what goes to the rank itself is a copy", async () => {
  const counts = { launches: 1, ncclSend: 2, ncclRecv: 2 };
  expect(await resultsOf("batchIsOneGroup")).toEqual([
    [counts, [1, 2, 0]],
    [counts, [2, 0, 1]],
    [counts, [0, 1, 2]],
  ]);
});

test("a batch meets a recv and a later send", async () => {
  expect(await resultsOf("batchMeetsPlainCalls")).toEqual([[1], [0], [-1]]);
});

test("a waiting receive holds up no collective and no send", async () => {
  expect(await resultsOf("waitingReceiveHoldsUpNothing")).toEqual(Array(3).fill([3]));
});

test("two ranks may each send more small messages than the window holds", async () => {
  expect(await resultsOf("manyEagerSends")).toEqual([600, 600, 0]);
});

test("a send whose Promise and tensor are dropped is delivered", async () => {
  expect((await resultsOf("droppedSend"))[1]).toEqual([7, 8]);
});
