// What the backend promises beyond the conformance suite, on the doubles.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { run, scenarios } from "./run.js";

const onAll = (value) => [value, value, value];

const refused = (code, pattern) =>
  expect.objectContaining({ code: `ERR_DIST_${code}`, message: expect.stringMatching(pattern) });

describe("nccl() alone", () => {
  const resultsOf = scenarios("calls", { size: 3 });

  test("an object of any size is sent without waiting for its receive", async () => {
    expect(await resultsOf("largeObjectsCross")).toEqual([700_000, 700_000, 0]);
  });

  test("a call that NCCL lacks is refused by name, or takes its turn on host arrays", async () => {
    expect(await resultsOf("callsThatNcclLacks")).toEqual(
      onAll([
        refused("UNSUPPORTED", /nccl has scan only for host arrays/),
        refused("UNSUPPORTED", /nccl has allReduceWithIndex only for host arrays/),
        refused("UNSUPPORTED", /allGatherVarying makes its results on the host/),
        refused("UNSUPPORTED", /nccl does not have the method probe/),
        3,
      ]),
    );
  });

  test("timers run while a call waits", async () => {
    expect(await resultsOf("eventLoopTurns")).toEqual(onAll("ok"));
  });

  test("memory outlives dispose() until its call is done", async () => {
    expect(await resultsOf("disposedWhileInFlight")).toEqual(onAll([false, [0, 1, 2]]));
  });

  test("dispose() does not wait for a kernel that waits for a peer", async () => {
    expect(await resultsOf("freeingDoesNotWaitForAPeer")).toEqual(onAll([9]));
  });

  test.each(["foreignStream", "legacyStream"])(
    "a call on wrapped memory follows its %s, and copies nothing",
    async (name) => {
      const copies = { cuMemcpyAsync: 0, cuLaunchKernel: 0 };
      expect(await resultsOf(name)).toEqual(onAll([copies, [15]]));
    },
  );

  test("once connected, a call starts no thread, and makes no event and no memory", async () => {
    const nothing = { ncclThreads: 0, cuEventCreate: 0, cuMemAlloc_v2: 0, cuMemAllocHost_v2: 0 };
    expect(await resultsOf("connectedCallsStartNothing")).toEqual(onAll(nothing));
  });

  test("the collectives of two groups are launched in the order called", async () => {
    expect(await resultsOf("oneOrderAcrossGroups")).toEqual(onAll([...Array(12).keys()]));
  });

  test("more calls than a stream holds do not block their caller", async () => {
    expect(await resultsOf("moreCallsThanAStreamHolds")).toEqual(onAll([3]));
  });

  test("premulSum's op is freed", async () => {
    expect(await resultsOf("premulSumsAreFreed")).toEqual(onAll([[3], 0]));
  });

  test("any byte but 0 is true, and results are 0 or 1", async () => {
    expect(await resultsOf("truthyBools")).toEqual(
      onAll([
        [1, 1, 0],
        [1, 0, 0],
      ]),
    );
  });

  test("a refused call names its cause, launches nothing, and leaves the group usable", async () => {
    expect(await resultsOf("refusals")).toEqual(
      onAll({
        disposed: refused("INVALID_ARGUMENT", /has been disposed of/),
        otherGpu: refused("INVALID_ARGUMENT", /is on GPU 3, but this rank's group is on GPU \d/),
        lookalike: refused("INVALID_ARGUMENT", /must be a CudaTensor/),
        mixed: refused("INVALID_ARGUMENT", /one device, but these are on cuda and cpu/),
        axes: refused("UNSUPPORTED", /at most 16 axes/),
        receiveFromSelf: refused("UNSUPPORTED", /must follow its send/),
        launches: 0,
        afterwards: [3],
      }),
    );
  });
});

test("through a FileStore, one rank gathers its 10×10 tensor of ones", async () => {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-nccl-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [result] = await run("lifecycle", {
    size: 1,
    name: "gatherOnes",
    args: join(folder, "store"),
  });
  const ones = new Float32Array(100).fill(1);
  expect(result).toEqual({ host: ones, cuda: ones });
});

test("NCCL's fault in scaling for one rank is avoided", async () => {
  const env = { DOUBLE_NCCL_VERSION: "22903" };
  const [results] = await run("lifecycle", { size: 1, name: "scaleAlone", env });
  expect(results).toEqual(Array(4).fill({ inPlace: [6], avg: [2], scattered: [6] }));
});

test("rounds of init and close leak no descriptor, thread, memory or communicator", async () => {
  for (const { first, last } of await run("lifecycle", { size: 2, name: "rounds" })) {
    expect(last).toEqual(first);
    expect(last).toMatchObject({ deviceBytes: 0, pinnedBytes: 0, communicators: 0, events: 0 });
  }
});

test("a process that never closes its group still delivers, and exits", async () => {
  expect(await run("lifecycle", { size: 2, name: "exitWithoutClosing" })).toEqual([null, [5]]);
});

test("a worker thread that blocks in a call can be terminated, and is then a lost rank", async () => {
  const [communicators, failure] = await run("lifecycle", {
    size: 2,
    name: "terminatedInCalls",
    args: "blocked-worker.js",
  });
  expect(communicators).toBe(0);
  expect(failure).toMatchObject({ code: "ERR_DIST_PEER_LOST", ranks: [0] });
});
