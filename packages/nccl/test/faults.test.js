// Mismatches, timeouts, lost ranks and the libraries' errors, on the doubles.
import { describe, expect, onTestFinished, test } from "vitest";
import { run, scenarios, start } from "./run.js";

const failed = (code, ranks, pattern) => ({
  code: `ERR_DIST_${code}`,
  ranks,
  message: expect.stringMatching(pattern),
});

describe("a mismatch is an error on every rank, and shows both calls", () => {
  const resultsOf = scenarios("mismatches", { size: 3 });

  test.each([
    ["length", "0, 2  allReduce(8 float32 on device, op sum)", "1      allReduce(7 float32 on"],
    ["emptiness", "allReduce(8 float32", "allReduce(0 float32"],
    ["dtype", "4 float32", "4 int32"],
    ["op", "op sum", "op max"],
    ["method", " allReduce(", " broadcast("],
    ["root", "root 0", "root 1"],
    ["label", 'label "a"', 'label "b"'],
    ["device", "4 float32 on device, op sum", "4 float32, op sum"],
    ["objects", " barrier()", " allGatherObject()"],
    ["gathered", "sends 3 elements", "expects 4 elements"],
    ["scattered", "sends 4 elements", "expects 3 elements"],
    ["split", "sends 2 elements", "expects 1 elements"],
    ["listed", "allGather(12 float32", "allGather(11 float32"],
    ["refusedOnOneRank", " allReduce(4 int32", "refused: NCCL has no bitwise"],
    ["shortReceive", "send(8 float32", "recv(7 float32"],
    ["longReceive", "send(100000 float32", "recv(100001 float32"],
    ["toSelf", "sends itself 2 float32", "expects 3 float32"],
  ])("%s", async (name, ...sides) => {
    for (const result of await resultsOf(name)) {
      // Where only two ends disagree, neither is in a minority.
      const isPair = /ered$|split|Receive/.test(name);
      expect(result).toMatchObject({ code: "ERR_DIST_MISMATCH", ranks: isPair ? [0, 1] : [1] });
      for (const side of sides) expect(result.message).toContain(side);
    }
  });
});

describe.each([true, false])("with checkCalls %s", (checkCalls) => {
  const resultsOf = scenarios("faults", { size: 3, args: { checkCalls } });

  test("a rank that never makes the call is named, with its last one", async () => {
    const timeout = failed(
      "TIMEOUT",
      [1],
      /100 ms in allReduce.* #2 .* held up by rank 1:\n.* last called recvObject/,
    );
    expect(await resultsOf("lateForCollective")).toEqual([timeout, timeout, timeout]);
  });

  test("a rank that never sends is named", async () => {
    const timeout = failed("TIMEOUT", [1], /waited 100 ms in recv.* starting with rank 1/);
    expect(await resultsOf("neverSends")).toEqual([timeout, timeout, timeout]);
  });

  test.each(["closesEarly", "closesWithoutReceiving", "closesWithoutReceivingAgain"])(
    "a rank that %s is lost",
    async (name) => {
      const [first, , third] = await resultsOf(name);
      const lost = failed(
        "PEER_LOST",
        [1],
        /rank 1 .* closed the group or exited while the others/,
      );
      expect([first, third]).toEqual([lost, lost]);
    },
  );

  test("an abort ends the others' blocking calls", async () => {
    const aborted = failed("ABORTED", [1], /aborted the group: enough/);
    expect(await resultsOf("aborts")).toEqual([aborted, "ok", aborted]);
  });

  test.each([
    ["kernelError", /An NCCL communicator failed with NCCL error 2/],
    ["callError", /ncclAllReduce failed with NCCL error 4.*injected/],
    ["launchError", /cuLaunchKernel failed with CUDA error 719/],
  ])("a %s on one rank fails that group, and no other, on all", async (name, pattern) => {
    const error = failed("BACKEND", [1], pattern);
    for (const result of await resultsOf(name)) expect(result).toEqual([error, error, [3]]);
  });

  test("an error of NCCL's that a mismatch caused is that mismatch on all", async () => {
    const mismatch = failed("MISMATCH", [0, 1], /allReduce\(4 float32[^]*allReduce\(3 float32/);
    expect(await resultsOf("errorOfAMismatch")).toEqual([mismatch, mismatch, mismatch]);
  });

  test("errors on two ranks at once give one verdict", async () => {
    const results = await resultsOf("twoErrors");
    const error = failed("BACKEND", results[0].ranks, /An NCCL communicator failed/);
    expect(results).toEqual([error, error, error]);
  });

  test.each(["ncclRedOpCreatePreMulSum", "ncclAllReduce", "ncclRedOpDestroy", "ncclSend"])(
    "a communicator's error is not blamed on %s, which met it first",
    async (name) => {
      const error = failed("BACKEND", [1], /An NCCL communicator failed with NCCL error 2/);
      expect(await resultsOf(name)).toEqual([error, error, error]);
    },
  );
});

test("a kernel that a peer's abort ends is no result, even on a rank that was frozen", async () => {
  const job = await start("losses", { size: 2, name: "abortUnderAKernel" });
  onTestFinished(() => job.stop());
  const [aborter, waiter] = job.ranks;
  await waiter.heard("waiting");
  waiter.kill("SIGSTOP");
  aborter.tell("abort");
  await aborter.outcome;
  waiter.kill("SIGCONT");
  expect((await waiter.outcome).value).toEqual(failed("ABORTED", [0], /aborted the group/));
});

test("a call that has to wait for memory does not block its caller", async () => {
  const options = { size: 2, name: "stagingWaitsForMemory", env: { DOUBLE_GPU_MIB: "8" } };
  expect(await run("losses", options)).toEqual([[4], [4]]);
});

test("a blocking call says once whom it waits for, before its timeout", async () => {
  const job = await start("losses", { size: 2, name: "neverCalls" });
  const [{ stderr }] = await job.outcomes();
  expect(stderr).toMatch(/^rankwise: rank 0 has waited \d+ ms for rank 1 in barrier.* #1\n$/);
});

describe("a lost rank", () => {
  async function startReducing(args) {
    const job = await start("losses", { size: 3, name: "reduceAndShrink", args });
    onTestFinished(() => job.stop());
    await Promise.all(job.ranks.map((rank) => rank.heard("running")));
    return job;
  }

  const survived = (pattern) => ({
    exitCode: 0,
    value: { failure: failed("PEER_LOST", [0], pattern), shrinking: "ok", sum: [2] },
  });

  test("that was killed is named, though NCCL fails too, and the others go on", async () => {
    const job = await startReducing({ checkCalls: false });
    job.ranks[0].kill();
    const [, ...others] = await job.outcomes();
    for (const outcome of others) expect(outcome).toMatchObject(survived(/rank 0 .* was killed/));
  });

  test("during a split leaves no communicator behind", async () => {
    const job = await start("losses", { size: 3, name: "lostDuringSplit" });
    onTestFinished(() => job.stop());
    const survivors = job.ranks.slice(0, 2);
    await Promise.all(survivors.map((rank) => rank.heard("splitting")));
    job.ranks[2].kill();
    for (const { outcome } of survivors) {
      expect(await outcome).toMatchObject({ exitCode: 0, value: ["ERR_DIST_PEER_LOST", 0] });
    }
  });

  test("in close() is still needed for what it sent", async () => {
    const job = await start("losses", { size: 2, name: "lostWhileClosing" });
    onTestFinished(() => job.stop());
    const [receiver, sender] = job.ranks;
    await receiver.heard("closing");
    sender.kill();
    receiver.tell("killed");
    expect((await receiver.outcome).value).toEqual(failed("PEER_LOST", [1], /was killed/));
  });

  test("that never made the group ends the calls that sent it no message", async () => {
    const [results] = await run("losses", { size: 2, name: "neverMakesTheGroup" });
    expect(results).toEqual(Array(3).fill(failed("PEER_LOST", [1], /closed the group or exited/)));
  });

  test("that was frozen is named, and finds no quorum when it thaws", async () => {
    const job = await startReducing({ heartbeatTimeoutMs: 3000 });
    const [frozen, ...others] = job.ranks;
    frozen.kill("SIGSTOP");
    for (const { outcome } of others) {
      expect(await outcome).toMatchObject(survived(/it is stopped/));
      expect((await outcome).value.shrinks).toBe(1);
    }
    frozen.kill("SIGCONT");
    expect((await frozen.outcome).value.shrinking.code).toBe("ERR_DIST_NO_QUORUM");
  });

  test("is not one whose JavaScript is busy", async () => {
    const results = await run("losses", {
      size: 2,
      name: "busy",
      args: { heartbeatTimeoutMs: 2000 },
    });
    expect(results).toEqual([
      [[2], [1]],
      [[2], [1]],
    ]);
  });
});
