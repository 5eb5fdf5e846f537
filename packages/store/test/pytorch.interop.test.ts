// TcpStore and FileStore with real PyTorch on the other side.
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { FileStore, HashStore, PrefixStore, TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { afterAll, describe, expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { describeStore } from "./conformance.js";
import { closedAfterTest, codeOf, scratchFile } from "./support.js";

const script = fileURLToPath(new URL("pytorch-peer.py", import.meta.url));
const peer = spawn(outsideProgram("python", "pytorch"), [script], {
  stdio: ["pipe", "pipe", "inherit"],
  env: { ...process.env, TORCH_CPP_LOG_LEVEL: "FATAL" },
});
const replies = createInterface(peer.stdout)[Symbol.asyncIterator]();
afterAll(() => void peer.kill("SIGKILL"));

/** Evaluates an expression in Python, where `s` is the store of the moment. */
async function python(expression) {
  peer.stdin.write(`${expression}\n`);
  const { value, error } = JSON.parse((await replies.next()).value);
  if (error) throw new Error(error);
  return value;
}

const text = async (promise) => String(await promise);
const connect = (options) => closedAfterTest(TcpStore.connect(options));
const startTheirServer = () => python(`(s := TCPStore("127.0.0.1", 0, is_master=True)).port`);

describeStore("our client on PyTorch's server", async () => {
  const port = await startTheirServer();
  return [await connect({ port }), await connect({ port })];
});

const PAIRS = {
  async "PyTorch's client on our server"() {
    const store = await closedAfterTest(TcpStore.listen());
    await python(`(s := TCPStore("127.0.0.1", ${store.port}))`);
    return store;
  },
  async "our client with PyTorch's owner"() {
    return connect({ port: await startTheirServer() });
  },
  async "one file"() {
    const path = scratchFile();
    await python(`(s := FileStore("${path}", 2))`);
    const store = await closedAfterTest(FileStore.open(path, { worldSize: 2 }));
    // Python's has to sign off while the folder is still there.
    await closedAfterTest({ close: () => python("(s := None)") });
    return store;
  },
};

describe.each(Object.entries(PAIRS))("%s", (name, open) => {
  test("each reads what the other wrote, by every operation", async () => {
    const store = await open();
    await store.set("ours é", "1");
    await python(`s.set("theirs é", "2")`);
    expect([await python(`s.get("ours é")`), await text(store.get("theirs é"))]).toEqual([
      "1",
      "2",
    ]);

    expect([await store.add("n", 5), await python(`s.add("n", -7)`)]).toEqual([5, -2]);
    expect(await store.add("n", 1)).toBe(-1);

    await store.append("log", "a");
    expect(await python(`(s.append("log", "b"), s.get("log"))[1]`)).toBe("ab");
    expect(await text(store.get("log"))).toBe("ab");

    expect(await python(`s.compare_set("c", "old", "x")`)).toBe("old");
    expect(await python(`s.compare_set("c", "", "x")`)).toBe("x");
    expect(await text(store.compareSet("c", "x", "y"))).toBe("y");
    expect(await python(`s.compare_set("c", "x", "z")`)).toBe("y");

    await store.multiSet(Object.entries({ a: "A", b: "" }));
    await python(`s.multi_set(["d", "e"], ["D", "E"])`);
    expect(await python(`s.multi_get(["b", "a", "d"])`)).toEqual(["", "A", "D"]);
    expect((await store.multiGet(["e", "d"])).join()).toBe("E,D");

    expect([await store.deleteKey("d"), await python(`s.delete_key("a")`)]).toEqual([true, true]);
    expect(await python(`[s.check(["d"]), s.check(["b", "e"])]`)).toEqual([false, true]);
    expect(await store.check(["a"])).toBe(false);

    const keys = ["b", "c", "e", "log", "n", "ours é", "theirs é"];
    expect((await store.listKeys()).sort()).toEqual(keys);
    // PyTorch's FileStore lists its own "refcount/" too, less the first letter.
    expect(await python(`sorted(set(s.list_keys()) - {"efcount/"})`)).toEqual(keys);
    expect(await store.numKeys()).toBe(await python("s.num_keys()"));

    await new PrefixStore("p", store).set("key", "nested");
    expect(await python(`PrefixStore("p", s).get("key")`)).toBe("nested");
  });

  test("each waits for the other, also after a timeout", async () => {
    const store = await open();
    const brief = "timedelta(milliseconds=20)";
    await expect(python(`s.wait(["x"], ${brief})`)).rejects.toThrow(/timeout/i);
    await expect(python(`s.barrier("lonely", 2, ${brief})`)).rejects.toThrow(/timeout/i);
    const ours = store.get("answer");
    const theirs = python(`(s.wait(["x", "y"]), s.set("answer", s.get("y")))`);
    await sleep(30);
    await store.set("x", "");
    await store.set("y", "42");
    await theirs;
    expect(await text(ours)).toBe("42");
  });

  test("they meet at barriers, whoever is last", async () => {
    const store = await open();
    const arrivals = [(key) => store.barrier(key, 2), (key) => python(`s.barrier("${key}", 2)`)];
    for (const [round, [first, last]] of [arrivals, arrivals.toReversed()].entries()) {
      const early = first(`gate${round}`);
      expect(await Promise.race([early, sleep(30, "waiting")])).toBe("waiting");
      await Promise.all([early, last(`gate${round}`)]);
    }
  });

  test("they count at once and lose nothing", async () => {
    const store = await open();
    const theirs = python(`(s.wait(["n"]), [s.add("n", 1) for _ in range(500)])`);
    for (let i = 0; i < 500; i++) await Promise.all([store.add("n", 1), i % 10 || sleep(1)]);
    await theirs;
    expect(await store.add("n", 0)).toBe(1000);
  });

  if (name === "one file") return;
  test("they share queues", async () => {
    const store = await open();
    await expect(python(`s.queue_pop("q", block=False)`)).rejects.toThrow(/empty/i);
    const theirs = python(`s.queue_pop("q")`);
    await sleep(30);
    await store.queuePush("q", "first");
    await store.queuePush("q", "second");
    expect(await theirs).toBe("first");
    expect(await python(`(s.queue_push("q", "third"), s.queue_len("q"))[1]`)).toBe(2);
    expect(await text(store.queuePop("q"))).toBe("second");
    expect([await text(store.queuePop("q")), await store.queueLen("q")]).toEqual(["third", 0]);
  });
});

describe("add reads a counter as PyTorch does", () => {
  const NUMBERS = ["007", " 7", "+7", "7x", "-0", "\t\n\v\f\r7", "7\0", "0x10", "1.9"];
  const OTHERS = ["", " ", "x", "+-7", "- 7", "\u00007", "\u00a07"];
  const LIMITS = [2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), -(2n ** 63n) - 1n].map(String);
  const VALUES = [...NUMBERS, ...OTHERS, ...LIMITS, `${"0".repeat(99)}7`, "9".repeat(30)];

  /** What each value has become after adding 1. A refusal leaves it as it was. */
  async function theirSums(open) {
    const sums = [];
    await python(`(s := ${open})`);
    for (const value of VALUES) {
      const add = `(s.set("n", ${JSON.stringify(value)}), s.add("n", 1))`;
      // A server refuses by disconnecting.
      await python(add).catch(() => open.startsWith("TCP") && python(`(s := ${open})`));
      sums.push(await python(`s.get("n")`));
    }
    await python("(s := None)");
    return sums;
  }

  async function ourSums(store) {
    const sums = [];
    for (const value of VALUES) {
      await store.set("n", value);
      await store.add("n", 1).catch(({ code }) => expect(code).toBe("ERR_STORE_INVALID_ARGUMENT"));
      sums.push(await text(store.get("n")));
    }
    return sums;
  }

  test("in a server", async () => {
    const ours = await closedAfterTest(TcpStore.listen());
    const port = await python(`(owner := TCPStore("127.0.0.1", 0, is_master=True)).port`);
    const sums = await theirSums(`TCPStore("127.0.0.1", ${port})`);
    expect(sums.slice(0, 4)).toEqual(["8", "8", "8", "8"]);
    expect(await theirSums(`TCPStore("127.0.0.1", ${ours.port})`)).toEqual(sums);
    expect(await ourSums(ours)).toEqual(sums);
  });

  test("in a file and in memory", async () => {
    const file = await closedAfterTest(FileStore.open(scratchFile()));
    expect(await ourSums(file)).toEqual(await theirSums(`FileStore("${scratchFile()}", 1)`));
    expect(await ourSums(new HashStore())).toEqual(await theirSums("HashStore()"));
  });
});

test("PyTorch's server without libuv serves keys, and is said to lack queues", async () => {
  const port = await python(
    `(s := TCPStore("127.0.0.1", 0, is_master=True, use_libuv=False)).port`,
  );
  const store = await connect({ port });
  const waiting = store.get("key");
  await store.set("key", "value");
  expect(await text(waiting)).toBe("value");
  expect(await codeOf(store.queuePush("queue", "item"))).toBe("ERR_STORE_UNSUPPORTED");
});

test("each kind of owner counts the other kind of worker", async () => {
  const [ours, theirs] = [await freePort(), await freePort()];
  const listening = closedAfterTest(TcpStore.listen({ port: ours, worldSize: 2 }));
  await connect({ port: ours });
  await Promise.all([listening, python(`(s := TCPStore("127.0.0.1", ${ours}, 2))`)]);
  const owner = python(`(s := TCPStore("127.0.0.1", ${theirs}, 2, True)).add("n", 1)`);
  const worker = await connect({ port: theirs, worldSize: 2 });
  expect([await owner, await worker.numKeys()]).toEqual([1, 2]);
});

test("a token keeps PyTorch's client out, and its server cannot prove one", async () => {
  const { port } = await closedAfterTest(TcpStore.listen({ token: "secret" }));
  const client = `TCPStore("127.0.0.1", ${port}, timeout=timedelta(seconds=2))`;
  await expect(python(client)).rejects.toThrow(/ping/i);
  const options = { port: await startTheirServer(), token: "secret" };
  expect(await codeOf(TcpStore.connect(options))).toBe("ERR_STORE_AUTH");
});

test.each(["ours", "theirs"])("the file is removed when %s is the last to close", async (last) => {
  const path = scratchFile();
  const store = await FileStore.open(path, { worldSize: 2 });
  await store.queuePush("unseen", "item");
  expect(await python(`(s := FileStore("${path}", 2)).num_keys()`)).toBe(1);
  const closes = [() => store.close(), () => python("(s := None)")];
  if (last === "ours") closes.reverse();
  await closes[0]();
  expect(readdirSync(dirname(path))).toContain("store");
  await closes[1]();
  expect(readdirSync(dirname(path))).toEqual([]);
});
