// One socket to Redis: all that touches the optional `redis` package.
import { explain, StoreError, wrapError } from "../errors.js";
import type { RedisAddress } from "./address.js";

export type Argument = string | Buffer;

export interface RedisClient {
  /** Strings come back as Buffers, and integers as text so that none is rounded. */
  send<Reply>(command: Argument[]): Promise<Reply>;
  /** False once the socket is known to have closed. */
  isOpen(): boolean;
}

/**
 * Whether the server replied with the error, as opposed to the connection failing. A reply starts
 * with a code such as ERR. The package's 5.0.0 does not export its class for them.
 */
export const isErrorReply = (error: unknown): boolean => /^[A-Z]+ /.test(explain(error));

/** Replies' types go by their first byte, "$" and ":". The package's 5.0.0 exports no names for them. */
const COMMAND_OPTIONS = { typeMapping: { 0x24: Buffer, 0x3a: String }, timeout: 0 };

async function loadRedis() {
  try {
    return await import("redis");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND") {
      const message = "RedisStore needs the redis package. Install it with: npm install redis";
      throw new StoreError("ERR_STORE_UNSUPPORTED", message, { cause });
    }
    const what = "Cannot load the redis package (in a bundle, mark it and @rankwise/* as external)";
    throw wrapError("ERR_STORE_UNSUPPORTED", what, cause);
  }
}

/** Connects once and logs in. The socket lasts until `signal`, and does not keep the process alive. */
export async function openClient(address: RedisAddress, signal: AbortSignal): Promise<RedisClient> {
  const { createClient } = await loadRedis();
  const { host, port, tls, login } = address;
  // The package would repeat commands after reconnecting, and a repeated add would count twice.
  const socket = { host, port, signal, reconnectStrategy: false as const };
  const client = createClient({
    ...login,
    RESP: 2,
    // The package would ignore the reply to that greeting, which may say why the server hangs up.
    disableClientInfo: true,
    socket: tls ? { ...tls, ...socket, tls: true } : socket,
  });
  // A command that comes after the socket's error is told only that the client is closed.
  let socketError: unknown;
  client.on("error", (error) => (socketError ??= error));
  client.unref();
  const rethrow = (error: Error): never => {
    throw isErrorReply(error) ? error : (socketError ?? error);
  };

  await client.connect();
  return {
    send: <Reply>(command: Argument[]) =>
      client.sendCommand<Reply>(command, COMMAND_OPTIONS).catch(rethrow),
    isOpen: () => client.isReady,
  };
}
