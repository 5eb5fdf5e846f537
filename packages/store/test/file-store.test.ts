// FileStore's file: its format, its lock, and what killed processes leave in it.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { FileStore } from "@rankwise/store";
import { expect, test } from "vitest";
import { tryLock } from "../lib/file/flock.js";
import { closedAfterTest, codeOf, failureOf, scratchFile, startNode } from "./support.js";

const open = (path, options) => closedAfterTest(FileStore.open(path, options));
const opening = (path) =>
  `const store = await FileStore.open(${JSON.stringify(path)}, { worldSize: 2 });`;

async function killAfterWriting(path) {
  const job = startNode(`${opening(path)}
    await store.set("stale", "value");
    console.log("written");
    await store.get("never");`);
  await job.line();
  await job.kill();
}

test("writes PyTorch's records, and keeps the file when it has no world size", async () => {
  const path = scratchFile();
  const store = await FileStore.open(path);
  await store.set("k", "vw");
  await store.deleteKey("k");
  await store.close();
  const sized = (text) => `${String.fromCharCode(text.length)}\0\0\0${text}`;
  const fields = ["refcount/", "1", "/k", "vw", "-/k", "", "cleanup/", "1", "refcount/", "0"];
  expect(fs.readFileSync(path, "latin1")).toBe(fields.map(sized).join(""));
});

test("keeps the file for a rank that starts after another has exited, then removes it", async () => {
  const path = scratchFile();
  expect(await startNode(`${opening(path)} await store.set("k", "v");`).exited).toBe(0);
  const late = await FileStore.open(path, { worldSize: 2 });
  expect(String(await late.get("k", { timeoutMs: 0 }))).toBe("v");
  await late.close();
  expect(fs.readdirSync(dirname(path))).toEqual([]);
});

test("starts afresh on the file of a killed job", async () => {
  const path = scratchFile();
  await killAfterWriting(path);
  const first = await open(path, { worldSize: 2 });
  await first.set("fresh", "value");
  const second = await open(path, { worldSize: 2 });
  expect(await second.listKeys()).toEqual(["fresh"]);
  await Promise.all([first.close(), second.close()]);
  expect(fs.readdirSync(dirname(path))).toEqual([]);
});

test.each([{ worldSize: 2 }, {}])(
  "keeps a file that is open elsewhere with %j",
  async (options) => {
    const path = scratchFile();
    await open(path, options);
    await killAfterWriting(path);
    expect(await (await open(path, { worldSize: 2 })).listKeys()).toEqual(["stale"]);
  },
);

test("drops a record that its writer never finished", async () => {
  const path = scratchFile();
  const store = await open(path);
  await store.set("before", "1");
  fs.appendFileSync(path, "\x05\0\0\0/torn\xff\xff\xff\x7fpart", "latin1");
  expect(await store.listKeys()).toEqual(["before"]);
  await store.set("after", "2");
  expect(await (await open(path)).listKeys()).toEqual(["before", "after"]);
});

test.each(["Some notes that matter.\n", "hi", "\0".repeat(64)])(
  "refuses, and leaves alone, a file that holds %j",
  async (content) => {
    const path = scratchFile();
    fs.writeFileSync(path, content);
    const error = await failureOf(FileStore.open(path, { worldSize: 1 }));
    expect(error).toMatchObject({ code: "ERR_STORE_FILE", message: expect.stringContaining(path) });
    expect(fs.readFileSync(path, "utf8")).toBe(content);
  },
);

test("fails when its folder is missing, or its file goes", async () => {
  const path = scratchFile();
  expect((await failureOf(FileStore.open(join(path, "store")))).cause.code).toBe("ENOENT");
  const store = await open(path);
  const waiting = codeOf(store.get("key"));
  fs.rmSync(path);
  expect(await waiting).toBe("ERR_STORE_FILE");
});

test("waits for a held lock without taking the event loop or libuv's pool", async () => {
  const path = scratchFile();
  const stores = await Promise.all(Array.from({ length: 8 }, () => open(path)));
  await stores[0].queuePush("q", "item");
  const holder = fs.openSync(path, "r");
  expect(tryLock(holder, "exclusive")).toBe(true);
  const size = fs.statSync(path).size;

  const pop = codeOf(stores[0].queuePop("q", { timeoutMs: 1 }));
  const adds = stores.map((store) => store.add("n", 1));
  expect(await pop).toBe("ERR_STORE_TIMEOUT");
  expect((await fs.promises.stat(path)).size).toBe(size);
  fs.closeSync(holder);
  expect(Math.max(...(await Promise.all(adds)))).toBe(8);
  expect(await stores[0].queueLen("q")).toBe(1);
});

test("counts right across processes", async () => {
  const path = scratchFile();
  const store = await open(path);
  const count = `${opening(path)}
    await store.barrier("start", 3);
    for (let i = 0; i < 300; i++) await store.add("n", 1);`;
  expect(await Promise.all([1, 2, 3].map(() => startNode(count).exited))).toEqual([0, 0, 0]);
  expect(await store.add("n", 0)).toBe(900);
});

test("without the addon or redis, the rest works and the error says how to get them", async () => {
  const folder = dirname(scratchFile());
  fs.cpSync(new URL("../dist", import.meta.url), join(folder, "dist"), { recursive: true });
  fs.writeFileSync(join(folder, "package.json"), '{ "name": "@rankwise/store", "type": "module" }');
  const redis = JSON.stringify(pathToFileURL(join(folder, "dist/redis/index.js")));
  const source = `
    import { RedisStore } from ${redis};
    const report = (error) => console.log(error.code, JSON.stringify(error.message));
    console.log(await new HashStore().add("n", 1));
    await FileStore.open(${JSON.stringify(join(folder, "store"))}).catch(report);
    await RedisStore.connect({ url: "redis://127.0.0.1:1", timeoutMs: 0 }).catch(report);`;
  const user = startNode(source, pathToFileURL(join(folder, "dist/index.js")));
  expect(await user.line()).toBe("1");
  expect(await user.line()).toMatch(/^ERR_STORE_UNSUPPORTED .*npm run build:native/);
  expect(await user.line()).toMatch(/^ERR_STORE_UNSUPPORTED .*npm install redis/);
});
