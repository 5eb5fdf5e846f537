// RedisStore against a real redis-server, through the newest `redis` package and the oldest allowed.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "node:tls";
import { fileURLToPath, pathToFileURL } from "node:url";
import { folderWith } from "rankwise-test-utils/folder";
import { outsideProgram } from "rankwise-test-utils/outside";
import { freePort } from "rankwise-test-utils/ports";
import { startRedis } from "rankwise-test-utils/redis";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { makeCertificates } from "./certificates.js";
import { describeStore } from "./conformance.js";
import { closedAfterTest, codeOf, failureOf, listenWith, startNode } from "./support.js";

const own = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cli = (port, ...command) =>
  String(execFileSync(outsideProgram("redis-cli"), ["-p", `${port}`, ...command]));
const failure = (code, words) => ({ code, message: expect.stringContaining(words) });

/** A copy of this package, for which `redis` is the given dependency. */
function installedWith(dependency) {
  const root = mkdtempSync(join(tmpdir(), "rankwise-store-"));
  afterAll(() => rmSync(root, { recursive: true }));
  for (const name of ["dist", "package.json"])
    cpSync(own(name), join(root, name), { recursive: true });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(own(`node_modules/${dependency}`), join(root, "node_modules/redis"));
  return pathToFileURL(`${root}/`);
}

test("the oldest package tested is the oldest that is allowed", () => {
  const manifest = (folder) => JSON.parse(readFileSync(own(`${folder}/package.json`), "utf8"));
  const { version } = manifest("node_modules/redis-oldest");
  expect(manifest(".").peerDependencies.redis).toContain(`>=${version} `);
});

describe.each([
  ["newest", new URL("..", import.meta.url)],
  ["oldest", installedWith("redis-oldest")],
])("with the %s redis package", async (_, root) => {
  const entry = new URL("dist/redis/index.js", root).href;
  const { RedisStore } = await import(entry);
  const { StoreError } = await import(new URL("dist/index.js", root).href);
  const connect = (options) => closedAfterTest(RedisStore.connect(options));
  /** With no time limit, a cause that is retried would hang the test. */
  const refusal = (options) => failureOf(RedisStore.connect({ timeoutMs: Infinity, ...options }));

  describeStore(
    "RedisStore",
    async () => {
      const { url } = await startRedis();
      return Promise.all([connect({ url }), connect({ url })]);
    },
    StoreError,
  );

  test("keeps its keys in one hash, apart from other namespaces and databases", async () => {
    const { url, port } = await startRedis();
    await (await connect({ url })).set("key", "value");
    expect(await (await connect({ url, namespace: "other" })).listKeys()).toEqual([]);
    expect(await (await connect({ url: `${url}/1` })).listKeys()).toEqual([]);
    expect(cli(port, "HGETALL", "rankwise")).toBe("key\nvalue\n");
  });

  test("takes the password from the URL, names what is wrong with it, and never shows it", async () => {
    const { url, port } = await startRedis({ requirepass: "100% r@ght" });
    const as = (login, base = url) => ({ url: base.replace("//", `//${login}@`) });
    expect(await (await connect(as(":100% r%40ght"))).add("n", 1)).toBe(1);
    expect(await refusal({ url })).toMatchObject(failure("ERR_STORE_AUTH", "needs a password"));
    const wrong = await refusal(as(":hunter2"));
    expect(wrong).toMatchObject(failure("ERR_STORE_AUTH", "in the URL is wrong"));
    expect(wrong.message).not.toContain("hunter2");
    expect((await refusal({ url: `127.0.0.1:${port}` })).code).toBe("ERR_STORE_INVALID_ARGUMENT");

    const open = await startRedis();
    cli(open.port, "ACL", "SETUSER", "job", "on", ">x", "~rankwise*", "+@all", "-@dangerous");
    expect(await (await connect(as("job:x", open.url))).add("n", 1)).toBe(1);
    const elsewhere = await refusal({ ...as("job:x", open.url), namespace: "other" });
    expect(elsewhere).toMatchObject(failure("ERR_STORE_AUTH", "lacks a permission"));
  });

  test("connects over TLS with the client's options, and names what is wrong with them", async () => {
    const { settings, tls } = makeCertificates();
    const server = await startRedis(settings);
    const url = `rediss://localhost:${server.port}`;
    expect(await (await connect({ url, tls })).add("n", 1)).toBe(1);
    for (const [options, words] of [
      [{ url }, "not trusted"],
      [{ url: server.url, tls }, "for another name"],
      [{ url, tls: { ca: tls.ca } }, "wants a client certificate"],
      [{ url, tls: { ...makeCertificates().tls, ca: tls.ca } }, "wants a client certificate"],
      [{ url, tls: { ...tls, key: "the path of a key" } }, "tls is not usable"],
      [{ url: `redis://127.0.0.1:${server.port}` }, "start the URL with rediss://"],
      [{ url: `redis://127.0.0.1:${server.port}`, tls }, "tls needs"],
    ]) {
      expect((await refusal(options)).message).toContain(words);
    }
  });

  test("says that a server does not speak TLS", async () => {
    const url = `rediss://127.0.0.1:${(await startRedis()).port}`;
    const { message } = await refusal({ url, tls: { connectTimeout: 50 } });
    expect(message).toContain("start the URL with redis://");
  });

  test("sends the server's name over TLS", async () => {
    const { tls } = makeCertificates();
    const server = createServer(tls, (socket) => socket.destroy());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const stop = new AbortController();
    const url = `rediss://localhost:${server.address().port}`;
    const ended = refusal({ url, tls, signal: stop.signal });
    const [{ servername }] = await once(server, "secureConnection");
    stop.abort();
    expect([servername, (await ended).code]).toEqual(["localhost", "ERR_STORE_ABORTED"]);
  });

  test("connects over IPv6", async () => {
    const { port } = await startRedis({ bind: "::1" });
    expect(await (await connect({ url: `redis://[::1]:${port}` })).add("n", 1)).toBe(1);
  });

  test("outlasts the server's idle timeout, even with the event loop blocked", async () => {
    const { url, port } = await startRedis({ timeout: 1 });
    const store = await connect({ url: `${url}/3` });
    await store.add("n", 1);
    while (cli(port, "CLIENT", "LIST").includes("db=3"))
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    expect(await Promise.all([store.add("n", 1), store.add("n", 1)])).toEqual([2, 3]);
  });

  test("notices that a counter or a queue was evicted", async () => {
    const { url, port } = await startRedis({ "maxmemory-policy": "allkeys-lru" });
    const evicted = failure("ERR_STORE_CONNECTION", "evicted");
    const first = await connect({ url });
    await first.add("n", 5);
    for (const limit of ["1", "0"]) cli(port, "CONFIG", "SET", "maxmemory", limit);
    expect(await failureOf(first.add("n", 1))).toMatchObject(evicted);

    // Redis may as well evict just one of the namespace's keys.
    for (const name of ["rankwise", "rankwise:queue:q"]) {
      const store = await connect({ url });
      await Promise.all([store.add("n", 1), store.queuePush("q", "item")]);
      cli(port, "DEL", name);
      expect(await failureOf(store.check(["n", "q"]))).toMatchObject(evicted);
      expect(await (await connect({ url })).check(["n", "q"])).toBe(false);
      expect(await failureOf(store.add("n", 1))).toMatchObject(evicted);
    }
  });

  test("a lost server fails waits and later calls", async () => {
    const { kill, url } = await startRedis();
    const store = await connect({ url });
    const waiting = codeOf(store.get("never"));
    await kill();
    expect(await waiting).toBe("ERR_STORE_CONNECTION");
    expect(await codeOf(store.set("key", ""))).toBe("ERR_STORE_CONNECTION");
  });

  test("waits for a server to start, but does not take a restarted one for the same", async () => {
    const settings = { port: await freePort(), dir: folderWith({}) };
    const connecting = connect({ url: `redis://127.0.0.1:${settings.port}` });
    const { kill, port } = await startRedis(settings);
    const store = await connecting;
    await store.add("n", 1);
    cli(port, "SAVE");
    await store.add("n", 1);
    await kill();
    await startRedis(settings);
    const error = await failureOf(store.add("n", 1));
    expect(error).toMatchObject(failure("ERR_STORE_CONNECTION", "restarted"));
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
      import { RedisStore } from "${entry}";
      console.log(await (await RedisStore.connect({ url: "${url}" })).add("n", 2));`);
    expect([await user.line(), await user.exited]).toEqual(["2", 0]);
  });
});
