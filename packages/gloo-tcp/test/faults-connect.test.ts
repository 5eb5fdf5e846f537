// Faults while the engines connect, and strangers at their ports.
import { once } from "node:events";
import { connect } from "node:net";
import { runRanks, startRanks } from "@rankwise/core/testing";
import { glooTcp } from "@rankwise/gloo-tcp";
import { expect, onTestFinished, test } from "vitest";

async function start(name, args) {
  const module = new URL("faults/connect-ranks.js", import.meta.url);
  const job = await startRanks(module, { name, size: 2, args });
  onTestFinished(() => job.stop());
  return job;
}

test("a connection that brings junk is closed, and the job goes on", async () => {
  const job = await start("isVisited");
  const { address, port } = await job.ranks[0].heard("card");
  const visit = () => connect(port, address).on("error", () => {});
  const idle = visit();
  onTestFinished(() => void idle.destroy());
  await once(idle, "connect");
  for (const junk of ["GET / HTTP/1.1\r\n\r\n", "\0", "rankwise".padEnd(100_000, "x")]) {
    const socket = visit();
    socket.resume().write(junk);
    await new Promise((resolve) => socket.on("close", resolve));
  }
  for (const rank of job.ranks) rank.tell("sum");
  expect(await job.results()).toEqual([2, 2]);
});

test.for([
  ["version", /rank 1 .* speaks version 0/],
  ["death", /rank 1 \(host.*\nRank 1 listens on 127\.0\.0\.1, port \d+/],
  ["interface", /"nowhere0" has no usable address/],
])("a rank's %s at the start fails the other one by name", async ([fault, pattern]) => {
  const { value } = await (await start("failsToConnect", fault)).ranks[0].outcome;
  expect(value).toMatchObject({
    code: "ERR_DIST_RENDEZVOUS",
    ranks: expect.arrayContaining([1]),
    message: expect.stringMatching(pattern),
  });
});

test("a GLOO_SOCKET_IFNAME that names no interface is refused only where it would be used", async () => {
  const module = new URL("faults/connect-ranks.js", import.meta.url);
  const env = { GLOO_SOCKET_IFNAME: "absent0" };
  const run = (size, args) => runRanks(module, { name: "connectsWith", size, args, env });
  const refusal = { message: expect.stringContaining(`IFNAME's interface "absent0" has no`) };
  expect(await run(2, {})).toMatchObject([refusal, refusal]);
  expect(await run(2, { interface: "lo" })).toEqual([null, null]);
  expect(await run(1, {})).toEqual([null]);
});

test.for([
  [null, "must be an object"],
  [{ sharedmemory: false }, "sharedmemory"],
  [{ sharedMemory: "no" }, "true or false"],
  [{ transport: "UCX" }, 'must be "tcp" or "ucx"'],
  [{ interface: 0 }, "must be a name"],
  [{ heartbeatTimeoutMs: 0 }, "at least 1"],
  [{ heartbeatTimeoutMs: NaN }, "at least 1"],
])("glooTcp(%o) is refused", ([options, reason]) => {
  expect(() => glooTcp(options)).toThrow(
    expect.objectContaining({
      code: "ERR_DIST_INVALID_ARGUMENT",
      message: expect.stringContaining(reason),
    }),
  );
});
