// The rendezvous cases that take too long for every run: many ranks, and a frozen host.
import { TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { expect, onTestFinished, test } from "vitest";
import { expectFailure, meet, prepareAll, range, ranksOf } from "./harness.js";

test("200 ranks meet through one server", async () => {
  const server = await TcpStore.listen({ port: 0 });
  onTestFinished(() => server.close());
  const ranks = range(200);
  const seen = await Promise.all(
    ranks.map(async (rank) => {
      const store = await TcpStore.connect({ port: server.port });
      const meeting = await meet({ store, rank, worldSize: ranks.length });
      const values = await meeting.exchange("key", `${rank}`);
      await meeting.finish();
      await store.close();
      return values.join();
    }),
  );
  expect(new Set(seen)).toEqual(new Set([ranks.join()]));
});

test("a rank 0 that freezes, and its store with it, is blamed at the timeout", async () => {
  const port = await freePort();
  const plans = ranksOf(3, { initMethod: `tcp://127.0.0.1:${port}` });
  const [leader, follower] = await prepareAll([plans[0], { ...plans[1], timeoutMs: 5000 }]);
  void leader.run();
  const store = await TcpStore.connect({ port });
  await store.wait(["rankwise/lobby/1/leader"]);
  const ended = follower.run();
  const { nonce } = JSON.parse(String(await store.get("rankwise/lobby/1/hello/1")));
  await store.wait([`rankwise/lobby/1/welcome/${nonce}`]);
  await store.close();
  leader.child.kill("SIGSTOP");
  expectFailure([(await ended).error], [0], "rank 0");
});
