// The conformance suite on every store that needs no outside program, and PrefixStore's own rules.
import { FileStore, HashStore, PrefixStore, TcpStore } from "@rankwise/store";
import { afterAll, expect, test } from "vitest";
import { describeStore } from "./conformance.js";
import { closedAfterTest, codeOf, scratchFile } from "./support.js";

const twice = (open) => Promise.all([closedAfterTest(open()), closedAfterTest(open())]);

describeStore("HashStore", () => Array(2).fill(new HashStore()));

describeStore("FileStore", () => {
  const path = scratchFile();
  return twice(() => FileStore.open(path, { worldSize: 2 }));
});

describeStore("TcpStore", async () => {
  const server = await closedAfterTest(TcpStore.listen());
  return [server, await closedAfterTest(TcpStore.connect({ port: server.port }))];
});

const guarded = await TcpStore.listen({ token: "secret" });
afterAll(() => guarded.close());
let prefixes = 0;

describeStore("PrefixStore on a TcpStore with a token", () => {
  const prefix = `test ${prefixes++}`;
  return twice(() => new PrefixStore(prefix, guarded));
});

test("a PrefixStore joins with a slash, sees only its own keys, and leaves its store open", async () => {
  const store = new HashStore({ timeoutMs: 5 });
  const inner = new PrefixStore("b", new PrefixStore("a", store));
  await store.set("a/bc", "outside");
  await inner.set("key", "inside");
  expect([await inner.listKeys(), await inner.numKeys()]).toEqual([["key"], 1]);
  expect(await codeOf(inner.get("absent"))).toBe("ERR_STORE_TIMEOUT");
  await inner.close();
  expect(String(await store.get("a/b/key"))).toBe("inside");
});

test("a PrefixStore's wait ends when the store beneath closes", async () => {
  const store = new HashStore();
  const code = codeOf(new PrefixStore("a", store).get("absent"));
  await store.close();
  expect(await code).toBe("ERR_STORE_CLOSED");
});
