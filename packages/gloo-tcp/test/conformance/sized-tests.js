// Tests that turn on the engine's sizes. The quick tests run them with small ones, and the extended
// tests with the real ones.
import { existsSync, readFileSync } from "node:fs";
import { runRanks } from "@rankwise/core/testing";
import { glooTcpInfo } from "@rankwise/gloo-tcp";
import { beforeAll, describe, expect, test } from "vitest";
import { PITFALLS } from "./pitfalls.js";
import { WAYS } from "./ways.js";

const run = (file, options) => runRanks(new URL(file, import.meta.url), options);

export function testPitfalls({ env }) {
  describe.each(Object.keys(PITFALLS).map(Number))("%i ranks", (size) => {
    let results;
    beforeAll(async () => {
      results = await run("pitfalls.js", { size, env, execArgv: ["--expose-gc"] });
    });

    test.each(Object.keys(PITFALLS[size]))("%s", (name) => {
      const outcomes = results.flatMap(({ shm, tcp }) => [shm[name], tcp[name]]);
      expect(outcomes).toEqual(Array(2 * size).fill({ value: outcomes[0].value }));
    });
  });
}

export function testWays({ env }) {
  describe("on 3 ranks", () => {
    let results;
    beforeAll(async () => {
      results = await run("ways.js", { name: "ways", size: 3, env });
    });

    test.each(Object.keys(WAYS))("%s", (name) => {
      const failures = results.flatMap(({ shm, tcp }) => [shm[name], tcp[name]]);
      expect(failures).toEqual(Array(6).fill(null));
    });
  });
}

/** `mostGrowth` is in bytes, and has to leave room for the process's other allocations. */
export function testFloods({ env, bytes: { kEagerBytes, kEagerCredit } }, mostGrowth) {
  test.each([
    ["shm", kEagerBytes / 4],
    ["tcp", kEagerBytes / 4],
    ["shm", kEagerBytes * 4],
  ])("over %s, a flood of %i-byte sends is held back by the credit", async (transport, bytes) => {
    const messages = (32 * kEagerCredit) / bytes;
    const args = { transport, bytes, messages };
    const [sender, receiver] = await run("memory.js", { name: "flood", size: 2, env, args });
    expect(sender.doneEarly * bytes).toBeLessThanOrEqual(kEagerCredit);
    expect((messages - sender.offersSent) * bytes).toBeLessThanOrEqual(kEagerCredit);
    expect(receiver.growth).toBeLessThan(mostGrowth);
    expect(receiver.inOrder).toBe(messages);
  });
}

/** Linux's Yama module may let a process read its own memory, but not its sibling's. */
function canPull() {
  if (!glooTcpInfo().singleCopy) return false;
  const path = "/proc/sys/kernel/yama/ptrace_scope";
  const scope = existsSync(path) ? Number(readFileSync(path, "utf8")) : 0;
  return scope === 0 || (scope < 3 && process.getuid() === 0);
}

export function testRoutes({ env, bytes: { kEagerBytes, kPastCacheBytes }, scaled }) {
  /** Gives the sender's counts of messages, and the receiver's of routes. All must arrive whole. */
  async function oneWay(messages, lengths, { transport = "shm", posix } = {}) {
    const [{ messagesSent, offersSent }, { whole, offersPulled, offersStreamed }] = await run(
      "routes.js",
      {
        name: "oneWay",
        size: 2,
        env: { ...env, ...(posix && { RANKWISE_FORCE_POSIX: "1" }) },
        args: { transport, messages, lengths },
      },
    );
    expect([whole, messagesSent]).toEqual([messages, messages]);
    expect(offersPulled + offersStreamed).toBe(offersSent);
    return { offersSent, offersPulled, offersStreamed };
  }

  const [longestEager, pastCache] = [kEagerBytes / 4, kPastCacheBytes / 4 + 2851];

  test("one way: a message is eager up to the limit, and offered beyond it", async () => {
    const { offersSent } = await oneWay(6, [longestEager - 1, longestEager, longestEager + 1]);
    expect(offersSent).toBe(2);
  });

  test("one way: small messages, far past the ring's end and the credit", async () => {
    const messages = scaled(40_000);
    const { offersSent, offersStreamed } = await oneWay(messages, [1, 2, 3, 250, 1001]);
    // How many find no credit depends on how far the sender gets ahead.
    expect(offersSent).toBeLessThan(messages);
    expect(offersStreamed).toBe(canPull() ? 0 : offersSent);
  });

  test("one way: large messages are both pulled and streamed", async () => {
    for (const length of [longestEager + 4465, pastCache]) {
      const { offersSent, offersPulled, offersStreamed } = await oneWay(8, [length]);
      expect(offersSent).toBe(8);
      expect(offersPulled > 0).toBe(canPull());
      expect(offersStreamed).toBeGreaterThan(0);
    }
  });

  test.each([{ transport: "tcp" }, { posix: true }])(
    "one way: with no single copy, large messages are streamed (%o)",
    async (setting) => {
      const counts = await oneWay(4, [longestEager + 1, pastCache], setting);
      expect(counts).toEqual({ offersSent: 4, offersPulled: 0, offersStreamed: 4 });
    },
  );
}
