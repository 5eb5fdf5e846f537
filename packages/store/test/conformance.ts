// What every store must do. `open` gives two handles on one new, empty store.
import { setTimeout as sleep } from "node:timers/promises";
import { StoreError } from "@rankwise/store";
import { describe, expect, test } from "vitest";
import { codeOf, failureOf } from "./support.js";

const text = async (promise) => String(await promise);
const range = (length) => Array.from({ length }, (_, index) => index);

/** Whether `promise` is unsettled after a pause. A slow machine cannot make this false. */
const isPending = (promise) => Promise.race([promise.then(() => false), sleep(15, true)]);

const WAITS = {
  get: (store, options) => store.get("absent", options),
  multiGet: (store, options) => store.multiGet(["absent"], options),
  wait: (store, options) => store.wait(["absent"], options),
  queuePop: (store, options) => store.queuePop("absent", options),
  barrier: (store, options) => store.barrier("absent barrier", 99, options),
};

export function describeStore(name, open, errorClass = StoreError) {
  const it = (title, body) => test(title, async () => body(...(await open())));

  describe(name, () => {
    it("keeps text, bytes and empty values under any key", async (a, b) => {
      const bytes = Buffer.from(range(256));
      const keys = ["plain", "", "/", "-/x", "a/b", "ключ 🔑", "nul\0\r\n", "init/", "refcount/"];
      for (const key of keys) await a.set(key, `é${key}`);
      for (const key of keys) expect(await b.get(key)).toEqual(Buffer.from(`é${key}`));
      expect((await b.listKeys()).sort()).toEqual(keys.toSorted());
      await a.set("plain", new Uint8Array(bytes).subarray(3, 250));
      expect(await b.get("plain")).toEqual(bytes.subarray(3, 250));
      await a.set("plain", "");
      expect(await b.get("plain", { timeoutMs: 0 })).toEqual(Buffer.alloc(0));
    });

    it("carries a value of 8 MiB", async (a, b) => {
      const value = Buffer.alloc(8 << 20, "a pattern of odd length");
      await a.set("large", value);
      expect((await b.get("large")).equals(value)).toBe(true);
    });

    it("shares no memory with its caller", async (a) => {
      const value = Buffer.from("kept");
      const written = a.set("key", value);
      value.fill(0);
      await written;
      (await a.get("key")).fill(0);
      (await a.compareSet("key", "other", "x")).fill(0);
      expect(await text(a.get("key"))).toBe("kept");
    });

    it("counts atomically, in decimal text", async (a, b) => {
      const totals = await Promise.all(range(40).map((i) => (i % 2 ? a : b).add("n", 1)));
      expect(totals.sort((x, y) => x - y)).toEqual(range(40).map((i) => i + 1));
      expect(await a.add("n", -50)).toBe(-10);
      expect(await text(b.get("n"))).toBe("-10");
      await a.set("n", "9007199254740990");
      expect(await b.add("n", 1)).toBe(Number.MAX_SAFE_INTEGER);
      expect((await failureOf(b.add("n", 2))).message).toContain("9007199254740993");
    });

    it("refuses to add to what is no counter, and goes on", async (a) => {
      await a.set("word", "many");
      const error = await failureOf(a.add("word", 1));
      expect(error.code).toBe("ERR_STORE_INVALID_ARGUMENT");
      expect(error.message).toContain('word"');
      expect(await text(a.get("word"))).toBe("many");
    });

    it("compares and sets as PyTorch does", async (a, b) => {
      expect(await text(a.compareSet("key", "old", "new"))).toBe("old");
      expect(await b.check(["key"])).toBe(false);
      expect(await text(a.compareSet("key", "", "first"))).toBe("first");
      expect(await text(b.compareSet("key", "", "second"))).toBe("first");
      expect(await text(b.compareSet("key", "first", "second"))).toBe("second");
      const claims = range(10).map((i) => text((i % 2 ? a : b).compareSet("leader", "", `${i}`)));
      expect(new Set(await Promise.all(claims)).size).toBe(1);
    });

    it("appends, checks, deletes and counts keys", async (a, b) => {
      const before = await a.numKeys();
      await a.append("log", "ab");
      await b.append("log", "cd");
      await a.multiSet(new Map(Object.entries({ x: "1", y: "2" })));
      expect((await b.multiGet(["y", "log", "y"])).map(String)).toEqual(["2", "abcd", "2"]);
      expect(await b.numKeys()).toBe(before + 3);
      expect([await b.check(["x", "y"]), await b.check(["x", "z"])]).toEqual([true, false]);
      expect([await a.deleteKey("x"), await b.deleteKey("x")]).toEqual([true, false]);
      expect(await b.check(["x"])).toBe(false);
      expect(await b.numKeys()).toBe(before + 2);
    });

    it("takes empty lists", async (a) => {
      await a.multiSet([]);
      await a.wait([]);
      expect([await a.check([]), await a.multiGet([])]).toEqual([true, []]);
    });

    it("applies calls in order without their being awaited", async (a) => {
      const waiting = a.get("last");
      const writes = range(30).map((i) => a.append("order", `${i},`));
      expect(await text(a.get("order"))).toBe(`${range(30).join()},`);
      await Promise.all([...writes, a.set("last", ""), waiting]);
    });

    it("waits for all of several keys, however they are written", async (a, b) => {
      const keys = ["set", "add", "append", "compareSet", "multiSet"];
      const [all, values] = [a.wait([...keys, "set"]), a.multiGet(keys)];
      await b.set("set", "1");
      await b.add("add", 2);
      await b.append("append", "3");
      await b.compareSet("compareSet", "", "4");
      expect(await isPending(Promise.race([all, values]))).toBe(true);
      await b.multiSet([["multiSet", "5"]]);
      await all;
      expect((await values).join()).toBe("1,2,3,4,5");
    });

    it("serves concurrent waits in whatever order their keys come", async (a) => {
      const gets = range(12).map((i) => text(a.get(`key${i}`)));
      for (const i of range(12).reverse()) await a.set(`key${i}`, `${i}`);
      expect(await Promise.all(gets)).toEqual(range(12).map(String));
    });

    it("keeps queues in order, and apart from keys", async (a, b) => {
      const before = await a.numKeys();
      for (const item of ["first", "", "third"]) await a.queuePush("q", item);
      expect([await b.queueLen("q"), await b.check(["q"])]).toEqual([3, true]);
      expect([await b.numKeys(), await b.listKeys()]).toEqual([before, []]);
      expect(await b.deleteKey("q")).toBe(false);
      await b.wait(["q"]);
      for (const item of ["first", "", "third"]) expect(await text(b.queuePop("q"))).toBe(item);
      expect([await a.queueLen("q"), await a.check(["q"])]).toEqual([0, false]);
    });

    it("gives each item to exactly one of those who wait", async (a, b) => {
      const pops = range(10).map((i) => text((i % 2 ? a : b).queuePop("q")));
      expect(await isPending(Promise.race(pops))).toBe(true);
      for (const i of range(10)) await a.queuePush("q", `${i}`);
      expect((await Promise.all(pops)).sort()).toEqual(range(10).map(String));
    });

    it("loses no item to a pop that is aborted as it arrives", async (a, b) => {
      let popped = 0;
      for (const round of range(12)) {
        const stop = new AbortController();
        const pop = a.queuePop(`q${round}`, { signal: stop.signal }).catch(() => undefined);
        await sleep(1);
        const pushed = b.queuePush(`q${round}`, "item");
        if (round % 2) await pushed;
        stop.abort();
        await pushed;
        popped += (await pop) ? 1 : await b.queueLen(`q${round}`);
      }
      expect(popped).toBe(12);
    });

    it("holds everyone at a barrier until the last arrives", async (a, b) => {
      const early = [a.barrier("gate", 3), b.barrier("gate", 3)];
      expect(await isPending(Promise.race(early))).toBe(true);
      await Promise.all([...early, a.barrier("gate", 3), a.barrier("alone", 1)]);
    });

    it("is usable after waits that time out", async (a, b) => {
      for (const [method, wait] of Object.entries(WAITS)) {
        const error = await failureOf(wait(a, { timeoutMs: 5 }));
        expect(error).toBeInstanceOf(errorClass);
        expect(error.code).toBe("ERR_STORE_TIMEOUT");
        expect(error.message).toMatch(new RegExp(`^${method}\\("absent.* after 5 ms$`));
      }
      await b.set("absent", "here");
      expect(await text(a.get("absent"))).toBe("here");
    });

    it("is usable after waits that are aborted", async (a, b) => {
      const stop = new AbortController();
      const options = { signal: stop.signal, timeoutMs: Infinity };
      const failures = Object.values(WAITS).map((wait) => failureOf(wait(a, options)));
      expect(await isPending(Promise.race(failures))).toBe(true);
      stop.abort("enough");
      for (const error of await Promise.all(failures)) {
        expect(error).toMatchObject({ code: "ERR_STORE_ABORTED", cause: "enough" });
      }
      await b.queuePush("absent", "item");
      expect(await codeOf(a.queuePop("absent", options))).toBe("ERR_STORE_ABORTED");
      expect(await text(a.queuePop("absent"))).toBe("item");
    });

    it("on close, rejects waits and later calls, and finishes writes", async (a, b) => {
      const codes = Object.values(WAITS).map((wait) => codeOf(wait(b)));
      const writes = range(20).map(() => b.add("flushed", 1));
      await Promise.all([b.close(), b[Symbol.asyncDispose]()]);
      codes.push(codeOf(b.set("late", "")));
      expect(new Set(await Promise.all(codes))).toEqual(new Set(["ERR_STORE_CLOSED"]));
      expect((await Promise.all(writes)).at(-1)).toBe(20);
      if (a !== b) expect(await text(a.get("flushed"))).toBe("20");
    });

    it("refuses bad arguments by name", async (a) => {
      const refusals = [
        [a.set(1, "x"), "A key must be a string, not 1"],
        [a.set("\ud800", "x"), "well-formed"],
        [a.set("key", 1), "A value must be"],
        [a.add("key", 0.5), "amount must be an integer, not 0.5"],
        [a.wait("key"), "keys must be an array"],
        [a.multiSet({ key: "x" }), "entries must be"],
        [a.multiSet(["ab"]), "pair"],
        [a.barrier("key", 0), "worldSize must be at least 1"],
        [a.get("key", 100), "options must be an object"],
        [a.get("key", { timeoutMs: NaN }), "timeoutMs"],
        [a.get("key", { signal: {} }), "signal"],
      ].map(async ([call, words]) => {
        const message = expect.stringContaining(words);
        expect(await failureOf(call)).toMatchObject({
          code: "ERR_STORE_INVALID_ARGUMENT",
          message,
        });
      });
      await Promise.all(refusals);
      expect(await a.listKeys()).toEqual([]);
    });
  });
}
