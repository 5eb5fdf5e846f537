// A store on a Redis server.
import { toOptions, toSignal, toText, toTimeout } from "../arguments.js";
import { explain } from "../errors.js";
import { Store, type StoreOptions } from "../store.js";
import { withTimeout } from "../waiting.js";
import { toAddress } from "./address.js";
import { RedisConnection } from "./connection.js";
import { RedisDriver } from "./redis-driver.js";

export interface RedisStoreOptions extends StoreOptions {
  /** `redis://[[user]:password@]host[:port][/database]`, or `rediss://` for TLS. */
  url: string;
  /** For `rediss://`: any options of Node's `tls.connect`, such as `ca`, `cert`, `key` and `servername`. */
  tls?: object | undefined;
  /** The Redis hash that holds the keys, and the start of each queue's name: `rankwise` by default. */
  namespace?: string | undefined;
  /** Gives up connecting. It has no effect once the store is open. */
  signal?: AbortSignal | undefined;
}

/** A store on a Redis server, whose keys outlive every process. It needs the `redis` package. */
export class RedisStore extends Store {
  private constructor(driver: RedisDriver, options: StoreOptions) {
    super(driver, options);
  }

  /** Connects to a server, trying until it is up or `timeoutMs` has passed. */
  static async connect(options: RedisStoreOptions): Promise<RedisStore> {
    const { url, tls, namespace = "rankwise", timeoutMs, signal } = toOptions(options);
    const address = toAddress(url, tls);
    const connection = new RedisConnection(address);
    const driver = new RedisDriver(address.name, connection, toText("namespace", namespace));
    let progress = "";
    const describe = () => `Connecting to ${address.name}${progress}`;
    const limits = { timeoutMs: toTimeout(timeoutMs), signal: toSignal(signal), describe };
    try {
      await withTimeout(limits, async (stop) => {
        await connection.open(stop, (error) => (progress = ` (${explain(error)})`));
        await driver.join();
      });
    } catch (error) {
      connection.close();
      throw error;
    }
    return new RedisStore(driver, options);
  }
}
