// The order of calls and kernels on a CudaStream, on the doubles.
import { expect, test } from "vitest";
import { scenarios } from "./run.js";

const resultsOf = scenarios("streams", { size: 2, args: { withGloo: true } });

const failed = (code, pattern) =>
  expect.objectContaining({ code: `ERR_DIST_${code}`, message: expect.stringMatching(pattern) });

test.each([
  [
    "kernels and collectives alternate, and wait for no peer to be queued",
    "kernelsAroundCollectives",
    [18.5],
  ],
  ["a small receive holds its stream until it is sent, and needs no pair", "smallRelay", [[24], 2]],
  ["a large one too", "largeRelay", [[24], 2]],
  ["collectives keep their order on different streams", "orderAcrossStreams", [4]],
  ["a call with no stream waits for its tensors' last kernel", "callsFollowAKernel", [[4], [4]]],
  ["a call is on another library's stream when it returns", "foreignStream", [[1, 2], [9]]],
  ["many groups cannot fill one stream, and so block their caller", "manyGroupsOnOneStream", [1]],
  [
    "a call whose end CUDA cannot mark rejects only after its work",
    "eventIsNotRecorded",
    ["ERR_DIST_BACKEND", true],
  ],
  ["a call is on the legacy stream when it returns", "legacyStream", [[1, 2], [9]]],
])("%s", async (_, name, expected) => {
  expect(await resultsOf(name)).toEqual([expected, expected]);
});

test("a receive on one stream holds up no send on another", async () => {
  expect(await resultsOf("receiveAndSendOnTwoStreams")).toEqual([[111], [110]]);
});

test("a send that waits for a kernel holds up no other's copy", async () => {
  expect((await resultsOf("sendsWaitApart"))[0]).toEqual([15]);
});

test("a wrapped tensor's owner is collected only after its kernel", async () => {
  expect((await resultsOf("ownerOutlivesItsKernel"))[0]).toBe(false);
});

test("a loop that never yields reuses the events of its kernels on wrapped memory", async () => {
  // At most as many as one stream's launches that have yet to be retired.
  expect((await resultsOf("kernelsOnWrappedMemoryInALoop"))[0]).toBeLessThanOrEqual(256);
});

test("a stream goes on after a call on it has failed", async () => {
  expect((await resultsOf("afterAFailedCall"))[0]).toEqual(["ERR_DIST_ABORTED", [1]]);
});

test("a kernel that is refused after its launch() has returned fails what waits for it, once", async () => {
  const [result] = await resultsOf("deferredKernelFails");
  expect(result).toEqual([failed("BACKEND", /cuLaunchKernel failed with CUDA error 701/), [2]]);
});

test("a call that waits for two refused kernels fails, even after one's error was thrown", async () => {
  const [result] = await resultsOf("twoDeferredKernelsFail");
  expect(result).toEqual([failed("BACKEND", /error 702/), failed("BACKEND", /error 701/)]);
});

test("a refused stream names its cause, and leaves the group usable", async () => {
  const refused = (pattern) => failed("INVALID_ARGUMENT", pattern);
  expect((await resultsOf("refusals"))[0]).toEqual({
    hostArray: refused(/orders work on cuda, but the tensors are on cpu/),
    disposed: refused(/has been disposed of/),
    otherGpu: refused(/is on GPU 3, but this rank's group is on GPU 0/),
    lookalike: refused(/must be a CudaStream/),
    perThread: refused(/per-thread stream cannot be wrapped/),
    foreignGpu: refused(/is no stream of GPU 0/),
    notAPointer: refused(/handle must be a pointer as a bigint/),
    handleOption: refused(/has no option "handle"/),
    synchronize: refused(/has been disposed of/),
    afterwards: [2],
  });
});
