// One connection to Redis: all that touches the optional `redis` package.
import { onAbort, poll, withTimeout } from "../waiting.js";
import { explain, isOutOfDescriptors, StoreError, wrapError } from "../errors.js";

export type Argument = string | Buffer;

export interface RedisConnection {
  readonly name: string;
  /** Strings come back as Buffers, and integers as text so that none is rounded. */
  send<Reply>(command: Argument[]): Promise<Reply>;
  close(): void;
}

async function loadRedis() {
  try {
    return await import("redis");
  } catch (cause) {
    const message = "RedisStore needs the redis package. Install it with: npm install redis";
    throw new StoreError("ERR_STORE_UNSUPPORTED", message, { cause });
  }
}

export async function connectToRedis(
  url: URL,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<RedisConnection> {
  const { createClient, ErrorReply, RESP_TYPES } = await loadRedis();
  const name = `the RedisStore at ${url.host}`;
  const typeMapping = { [RESP_TYPES.BLOB_STRING]: Buffer, [RESP_TYPES.NUMBER]: String };
  const failure = (cause: unknown) => {
    const isDenied = /^(NOAUTH|WRONGPASS|NOPERM|ERR AUTH)/.test(explain(cause));
    return wrapError(
      isDenied ? "ERR_STORE_AUTH" : "ERR_STORE_CONNECTION",
      `Cannot use ${name}`,
      cause,
    );
  };

  let progress = "";
  const attempt = async (stop: AbortSignal): Promise<RedisConnection | false> => {
    // No reconnecting: a repeated add would count twice, and a restarted server may have lost keys.
    const client = createClient({ url: url.href, RESP: 2, socket: { reconnectStrategy: false } });
    // The commands that an error affects reject with it.
    client.on("error", () => {});
    client.unref();
    const close = () => {
      if (client.isOpen) client.destroy();
    };
    const unlisten = onAbort(stop, close);
    try {
      await client.connect();
      await client.ping();
    } catch (error) {
      close();
      const isRefused = error instanceof ErrorReply && !error.message.startsWith("LOADING");
      if (isRefused || isOutOfDescriptors(error)) throw failure(error);
      if (!stop.aborted) progress = ` (${explain(error)})`;
      return false;
    } finally {
      unlisten();
    }
    const send = <Reply>(command: Argument[]) =>
      client.sendCommand<Reply>(command, { typeMapping, timeout: 0 }).catch((cause: unknown) => {
        throw failure(cause);
      });
    return { name, send, close };
  };
  const describe = () => `Connecting to ${name}${progress}`;
  return withTimeout({ timeoutMs, signal, describe }, (stop) =>
    poll(() => attempt(stop), 1000, stop),
  );
}
