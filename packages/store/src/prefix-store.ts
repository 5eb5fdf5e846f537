// A view of another store under a prefix.
import { refuse, toKey } from "./arguments.js";
import type { Driver } from "./driver.js";
import { Store } from "./store.js";

/**
 * Keeps its keys in `store` as `prefix/key`, and sees no others.
 * Closing it ends its own calls, and leaves `store` open.
 */
export class PrefixStore extends Store {
  constructor(prefix: string, store: Store) {
    if (typeof store?.multiGet !== "function") throw refuse("store", "a Store", store);
    super(prefixDriver(`${toKey(prefix, "prefix")}/`, store), { timeoutMs: store.timeoutMs });
  }
}

function prefixDriver(prefix: string, store: Store): Driver {
  const full = (key: string) => prefix + key;
  const until = (signal: AbortSignal) => ({ signal, timeoutMs: Infinity });
  const listKeys = async () =>
    (await store.listKeys())
      .filter((key) => key.startsWith(prefix))
      .map((key) => key.slice(prefix.length));

  return {
    name: `the PrefixStore ${JSON.stringify(prefix)}`,
    maxValueBytes: Infinity,
    multiSet: (entries) => store.multiSet(entries.map(([key, value]) => [full(key), value])),
    add: async (key, amount) => BigInt(await store.add(full(key), Number(amount))),
    compareSet: (key, expected, desired) => store.compareSet(full(key), expected, desired),
    append: (key, value) => store.append(full(key), value),
    check: (keys) => store.check(keys.map(full)),
    deleteKey: (key) => store.deleteKey(full(key)),
    numKeys: async () => (await listKeys()).length,
    listKeys,
    queuePush: (key, value) => store.queuePush(full(key), value),
    queueLen: (key) => store.queueLen(full(key)),
    wait: (keys, signal) => store.wait(keys.map(full), until(signal)),
    multiGet: (keys, signal) => store.multiGet(keys.map(full), until(signal)),
    queuePop: (key, signal) => store.queuePop(full(key), until(signal)),
    barrier: (key, worldSize, signal) => store.barrier(full(key), worldSize, until(signal)),
    close: async () => {},
  };
}
