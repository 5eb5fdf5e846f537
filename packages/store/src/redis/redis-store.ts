// A store on a Redis server.
import { toOptions, toSignal, toText, toTimeout } from "../arguments.js";
import { invalidArgument } from "../errors.js";
import { Store, type StoreOptions } from "../store.js";
import { connectToRedis } from "./connection.js";
import { RedisDriver } from "./redis-driver.js";

export interface RedisStoreOptions extends StoreOptions {
  /** `redis://[[user]:password@]host[:port][/database]`, or `rediss://` for TLS. */
  url: string;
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
    const { url, namespace = "rankwise", timeoutMs, signal } = toOptions(options);
    toText("namespace", namespace);
    const connection = await connectToRedis(toUrl(url), toTimeout(timeoutMs), toSignal(signal));
    return new RedisStore(new RedisDriver(connection, namespace), options);
  }
}

function toUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.hostname && /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname))
    return url;
  // The value is not shown, since it may hold a password.
  throw invalidArgument("url must look like redis://[[user]:password@]host[:port][/database]");
}
