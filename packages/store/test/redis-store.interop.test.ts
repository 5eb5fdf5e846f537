// RedisStore against a real redis-server that the tests start.
import { execFileSync } from "node:child_process";
import { RedisStore } from "@rankwise/store/redis";
import { freePort } from "rankwise-test-utils/ports";
import { startRedis } from "rankwise-test-utils/redis";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { describeStore } from "./conformance.js";
import { closedAfterTest, codeOf, failureOf, listenWith, startNode } from "./support.js";

const connect = (options) => closedAfterTest(RedisStore.connect(options));

describeStore("RedisStore", async () => {
  const { url } = await startRedis();
  return Promise.all([connect({ url }), connect({ url })]);
});

test("keeps its keys in one hash, apart from other namespaces and databases", async () => {
  const { url, port } = await startRedis();
  await (await connect({ url })).set("key", "value");
  expect(await (await connect({ url, namespace: "other" })).listKeys()).toEqual([]);
  expect(await (await connect({ url: `${url}/1` })).listKeys()).toEqual([]);
  const cli = execFileSync(outsideProgram("redis-cli"), ["-p", `${port}`, "HGETALL", "rankwise"]);
  expect(String(cli)).toBe("key\nvalue\n");
});

test("takes the password from the URL, and never shows it", async () => {
  const { url } = await startRedis({ requirepass: "right" });
  const withPassword = (password) => ({ url: url.replace("//", `//:${password}@`) });
  expect(await (await connect(withPassword("right"))).add("n", 1)).toBe(1);
  expect(await codeOf(RedisStore.connect({ url }))).toBe("ERR_STORE_AUTH");
  const error = await failureOf(RedisStore.connect(withPassword("hunter2")));
  expect(error.code).toBe("ERR_STORE_AUTH");
  expect(error.message).not.toContain("hunter2");
  expect(await codeOf(RedisStore.connect({ url: "127.0.0.1" }))).toBe("ERR_STORE_INVALID_ARGUMENT");
});

test("connects over IPv6", async () => {
  const { port } = await startRedis({ bind: "::1" });
  expect(await (await connect({ url: `redis://[::1]:${port}` })).add("n", 1)).toBe(1);
});

test("a lost server fails waits and later calls", async () => {
  const { kill, url } = await startRedis();
  const store = await connect({ url });
  const waiting = codeOf(store.get("never"));
  await kill();
  expect(await waiting).toBe("ERR_STORE_CONNECTION");
  expect(await codeOf(store.set("key", ""))).toBe("ERR_STORE_CONNECTION");
});

test("a server that is absent or silent costs the timeout", async () => {
  for (const port of [await freePort(), await listenWith((socket) => socket.resume())]) {
    const options = { url: `redis://127.0.0.1:${port}`, timeoutMs: 100 };
    expect(await codeOf(RedisStore.connect(options))).toBe("ERR_STORE_TIMEOUT");
  }
});

test("an open store does not keep a process alive", async () => {
  const { url } = await startRedis();
  const user = startNode(`
    import { RedisStore } from "${new URL("../dist/redis/index.js", import.meta.url).href}";
    console.log(await (await RedisStore.connect({ url: "${url}" })).add("n", 2));`);
  expect([await user.line(), await user.exited]).toEqual(["2", 0]);
});
