// TcpStore's life: starting, finding the server, losing it, and ending without a trace.
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { closedAfterTest, codeOf, failureOf, listenWith, startNode } from "./support.js";

const listen = (options) => closedAfterTest(TcpStore.listen(options));
const connect = (options) => closedAfterTest(TcpStore.connect(options));

/** A server in another process, which then blocks its event loop for good. */
async function startBlockedOwner() {
  const owner = startNode(`
    console.log((await TcpStore.listen()).port);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`);
  return { owner, store: await connect({ port: Number(await owner.line()) }) };
}

test.each([
  ["127.0.1.1", "127.0.1.1", /^127\./],
  ["::1", "[::1]", /^::1$/],
  ["localhost", "localhost", /^(127\.0\.0\.1|::1)$/],
])("listens on %s and is reached at %s", async (bound, host, localAddress) => {
  const server = await listen({ host: bound });
  const client = await connect({ host, port: server.port });
  await server.set("key", "value");
  expect(String(await client.get("key"))).toBe("value");
  expect(client.localAddress).toMatch(localAddress);
});

test("listens on 127.0.0.1 alone by default", async () => {
  const { port } = await listen();
  expect((await listen({ host: "127.0.0.2", port })).port).toBe(port);
  const error = await failureOf(TcpStore.listen({ port }));
  expect(error).toMatchObject({ code: "ERR_STORE_CONNECTION", cause: { code: "EADDRINUSE" } });
  expect(error.message).toContain(`127.0.0.1:${port}`);
});

test("a client may start first, and the owner waits for worldSize of them", async () => {
  const port = await freePort();
  const early = connect({ port, worldSize: 3 });
  await sleep(20);
  const listening = listen({ port, worldSize: 3 });
  await early;
  expect(await Promise.race([listening, sleep(30, "waiting")])).toBe("waiting");
  await connect({ port, worldSize: 3 });
  expect(await (await listening).listKeys()).toEqual([]);
});

test("a client that counts itself in at a closing server goes on to the next", async () => {
  const port = await freePort();
  const closing = createServer((socket) => {
    socket.once("data", (greeting) => {
      socket.write(greeting.subarray(-4));
      socket.once("data", () => (closing.close(), socket.destroy()));
    });
  }).listen(port, "127.0.0.1");
  const client = connect({ port, worldSize: 2 });
  await once(closing, "close");
  await Promise.all([client, listen({ port, worldSize: 2 })]);
  expect(await (await client).listKeys()).toEqual([]);
});

test("an owner whose workers never come times out and frees its port", async () => {
  const port = await freePort();
  const code = await codeOf(TcpStore.listen({ port, worldSize: 2, timeoutMs: 50 }));
  expect(code).toBe("ERR_STORE_TIMEOUT");
  expect((await listen({ port, worldSize: 2, waitForWorkers: false })).port).toBe(port);
});

test("connecting ends at the timeout or on a signal", async () => {
  const port = await listenWith((socket) => socket.resume());
  const error = await failureOf(TcpStore.connect({ port, timeoutMs: 30 }));
  expect(error.code).toBe("ERR_STORE_TIMEOUT");
  expect(error.message).toContain(`127.0.0.1:${port}`);
  const signal = AbortSignal.timeout(10);
  expect(await codeOf(TcpStore.connect({ port, signal }))).toBe("ERR_STORE_ABORTED");
});

test("another kind of server is not taken for a store", async () => {
  const port = await listenWith((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  expect((await failureOf(TcpStore.connect({ port }))).message).toContain("is not a TcpStore");
});

test.each([{ port: 0 }, { port: "80" }, { port: 1, host: "" }, { port: 1, token: "" }, undefined])(
  "connect(%j) is refused",
  async (options) => {
    expect(await codeOf(TcpStore.connect(options))).toBe("ERR_STORE_INVALID_ARGUMENT");
  },
);

test("serves while its owner is blocked, and fails every call once that is killed", async () => {
  const { owner, store } = await startBlockedOwner();
  const waits = [store.get("never"), store.queuePop("never"), store.barrier("b", 2)].map(codeOf);
  expect(await store.add("n", 1)).toBe(1);
  await owner.kill();
  expect(new Set(await Promise.all(waits))).toEqual(new Set(["ERR_STORE_CONNECTION"]));
  await listen({ port: store.port });
  expect(await codeOf(store.add("n", 1))).toBe("ERR_STORE_CONNECTION");
});

test("a frozen server costs a timeout, and the store works when it thaws", async () => {
  const { owner, store } = await startBlockedOwner();
  owner.child.kill("SIGSTOP");
  expect(await codeOf(store.get("key", { timeoutMs: 1 }))).toBe("ERR_STORE_TIMEOUT");
  owner.child.kill("SIGCONT");
  await store.set("key", "value");
  expect(String(await store.get("key"))).toBe("value");
});

test("an open store does not keep a process alive, but a call on it does", async () => {
  const owner = startNode(`
    const store = await TcpStore.listen();
    console.log(store.port);
    store.get("go", { timeoutMs: Infinity }).then((value) => console.log(String(value)));`);
  const client = await connect({ port: Number(await owner.line()) });
  // The owner may be gone before it has confirmed the write.
  await client.set("go", "done").catch(() => {});
  expect([await owner.line(), await owner.exited]).toEqual(["done", 0]);
});

test("a client loads nothing that only a server or Redis needs", async () => {
  const user = startNode(`
    await (await TcpStore.connect({ port: ${(await listen()).port} })).set("key", "value");
    console.log(process.moduleLoadList.join());`);
  const modules = (await user.line()).replaceAll("NativeModule ", "").split(",");
  expect(modules).toContain("net");
  expect(modules.filter((name) => ["worker_threads", "tls"].includes(name))).toEqual([]);
});

test.runIf(process.platform === "linux")("rounds of use leak no descriptor or thread", async () => {
  const user = startNode(`
    import { readdirSync } from "node:fs";
    async function round() {
      const server = await TcpStore.listen({ token: "t" });
      const client = await TcpStore.connect({ port: server.port, token: "t" });
      const waits = Promise.allSettled([client.get("a"), client.get("b"), server.get("c")]);
      await client.get("d", { timeoutMs: 2 }).catch(() => {});
      await TcpStore.connect({ port: server.port }).catch(() => {});
      await Promise.all([server.close(), client.close(), waits]);
      return ["fd", "task"].map((kind) => readdirSync("/proc/self/" + kind).length).join();
    }
    console.log(await round());
    for (let i = 0; i < 4; i++) await round();
    console.log(await round());`);
  const first = await user.line();
  expect(first).toMatch(/^\d+,\d+$/);
  expect(await user.line()).toBe(first);
});

test("holds 1,000 clients through a barrier", async () => {
  const { port } = await listen();
  const clients = await Promise.all(Array.from({ length: 1000 }, () => connect({ port })));
  const seen = await Promise.all(
    clients.map(async (client) => {
      await client.add("arrived", 1);
      await client.barrier("everyone", clients.length);
      return client.add("arrived", 0);
    }),
  );
  expect(new Set(seen)).toEqual(new Set([1000]));
});
