// What the backend asks of NCCL's real host code: memory, kernels, threads and communicators. None of it
// is a GPU result.
import { NCCL_VERSIONS, hostEnv } from "rankwise-test-utils/nccl-host";
import { describe, expect, test } from "vitest";
import { run } from "./run.js";

describe.each(NCCL_VERSIONS)("NCCL %s", (version) => {
  const on = async (size, name, args) =>
    run("nccl-host", { size, name, args, env: await hostEnv(version) });

  test("on 8 ranks, a batch with every peer costs what allToAll does, and is one kernel", async () => {
    for (const { allToAll, batch, batchAfterAllToAll } of await on(8, "exchanges")) {
      for (const cost of [batch, batchAfterAllToAll]) {
        expect(cost).toMatchObject({ communicators: 1, launches: 1 });
        expect(cost.ncclDeviceBytes).toBeLessThanOrEqual(1.1 * allToAll.ncclDeviceBytes);
      }
    }
  });

  test("a first call that the peer never makes times out, and the world goes on", async () => {
    const timeout = "ERR_DIST_TIMEOUT";
    const codes = {
      allReduce: timeout,
      largerAllReduce: timeout,
      allToAll: timeout,
      send: timeout,
      recv: timeout,
    };
    expect(await on(2, "neverMet")).toEqual(Array(2).fill({ codes, sum: [2] }));
  });

  test("once connected, a call starts no thread", async () => {
    for (const threads of await on(2, "threadsOf", { rounds: 100 })) {
      // Node's pool and the addon's streams still start a few as they are first needed.
      expect(threads).toBeLessThan(10);
    }
  });

  test("split() and mesh() split the parent's communicator", async () => {
    const results = await on(4, "subgroups");
    expect(results.map(({ sums }) => sums)).toEqual([
      [2, 2, 1],
      [4, 4, 1],
      [2, 2, 5],
      [4, 4, 5],
    ]);
    for (const { calls } of results)
      expect(calls).toEqual({ ncclCommSplit: 3, ncclCommInitRankConfig: 0 });
  });

  test("shrink() goes on with the survivors, by ncclCommShrink where NCCL has it", async () => {
    const survivor = { sum: 2, ncclCommShrink: version >= "2.29" ? 1 : 0 };
    expect(await on(3, "shrinks")).toEqual([survivor, undefined, survivor]);
  });
});
