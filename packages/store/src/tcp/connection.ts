// Opens a client's connection to a server, trying again until the server is up.
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { onAbort, poll } from "../waiting.js";
import { isOutOfDescriptors, StoreError, wrapError } from "../errors.js";
import { handshakeAsClient } from "./handshake.js";
import { type Channel, openChannel, SOCKET_OPTIONS } from "./wire.js";

export interface Endpoint {
  host: string;
  port: number;
  token: string | undefined;
  /** Whether the server answers a ping, once that is known. PyTorch 2.4's disconnects instead. */
  hasPing?: boolean;
}

export interface Connection extends Channel {
  readonly socket: Socket;
  readonly hasPing: boolean;
}

/** Not by `isIPv6`, whose first call compiles a regular expression for several milliseconds. */
export const formatAddress = ({ host, port }: Endpoint): string =>
  host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;

/** One attempt. The socket does not keep the process alive. */
export async function dial(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  const { host, port, token, hasPing = true } = endpoint;
  const socket = connect({ host, port, ...SOCKET_OPTIONS }).unref();
  const connection = { socket, hasPing, ...openChannel(socket) };
  const destroy = () => socket.destroy(signal.reason as Error);
  // A socket that has connected to itself must be reset, so it gets a whole turn of the loop to say so.
  const unlisten = onAbort(signal, () =>
    socket.connecting ? setImmediate(() => setImmediate(destroy)) : destroy(),
  );
  let isConnected = false;
  try {
    await once(socket, "connect");
    if (socket.localPort === port && socket.localAddress === socket.remoteAddress) {
      // The kernel picked the server's port as our own. A reset frees it with no TIME_WAIT.
      socket.resetAndDestroy();
      throw new Error("nothing listens there yet");
    }
    signal.throwIfAborted();
    isConnected = true;
    await handshakeAsClient(connection, formatAddress(endpoint), token, hasPing);
    return connection;
  } catch (error) {
    socket.destroy();
    const wasDropped = isConnected && !signal.aborted && !(error instanceof StoreError);
    if (!wasDropped || endpoint.hasPing !== undefined) throw error;
    return await dial({ ...endpoint, hasPing: false }, signal);
  } finally {
    unlisten();
  }
}

/** Retries while the server may yet come up. `onFailure` gets the errors that it retries after. */
export function dialUntilUp(
  endpoint: Endpoint,
  signal: AbortSignal,
  onFailure: (error: unknown) => void,
): Promise<Connection> {
  const attempt = () =>
    dial(endpoint, signal).catch((error: unknown) => {
      if (error instanceof StoreError) throw error;
      if (isOutOfDescriptors(error)) {
        const what = `Cannot reach the TcpStore at ${formatAddress(endpoint)}`;
        throw wrapError("ERR_STORE_CONNECTION", what, error);
      }
      onFailure(error);
      return false as const;
    });
  return poll(attempt, 1000, signal);
}
