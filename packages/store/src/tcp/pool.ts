// A client's connections. The protocol allows one wait on each, so concurrent calls need several.
import { setMaxListeners } from "node:events";
import { StoreError, wrapError } from "../errors.js";
import { type Connection, dial, type Endpoint, formatAddress } from "./connection.js";

const MAX_IDLE = 4;

export class Pool {
  readonly address: string;
  readonly #endpoint: Endpoint;
  readonly #all = new Set<Connection>();
  readonly #idle: Connection[] = [];
  readonly #closing = new AbortController();
  /** Once set, nothing is dialled again: a new server on the same port would not be the same store. */
  #lost: StoreError | undefined;

  constructor(endpoint: Endpoint, first: Connection) {
    this.address = formatAddress(endpoint);
    // A name may have several addresses, and only this one is known to be the server's.
    const host = first.socket.remoteAddress ?? endpoint.host;
    this.#endpoint = { ...endpoint, host, hasPing: first.hasPing };
    setMaxListeners(0, this.#closing.signal);
    this.#idle.push(this.#adopt(first));
  }

  /**
   * Lends a connection to `exchange`. If that fails the server is lost for good, unless
   * `mayBeRefused`: closing the connection is also how a server refuses a request.
   */
  async use<T>(exchange: (connection: Connection) => Promise<T>, mayBeRefused = false): Promise<T> {
    if (this.#lost) throw this.#lost;
    const connection = this.#idle.pop() ?? (await this.#open());
    try {
      const result = await exchange(connection);
      if (this.#idle.length < MAX_IDLE) this.#idle.push(connection);
      else connection.socket.destroy();
      return result;
    } catch (cause) {
      connection.socket.destroy();
      throw mayBeRefused ? cause : this.giveUp(cause);
    }
  }

  /** Marks the server as lost, and gives the error that all later calls will fail with. */
  giveUp(cause: unknown): StoreError {
    const what = `Lost the TcpStore at ${this.address}`;
    return (this.#lost ??= wrapError("ERR_STORE_CONNECTION", what, cause));
  }

  async close(): Promise<void> {
    this.#lost ??= new StoreError("ERR_STORE_CLOSED", `The TcpStore at ${this.address} was closed`);
    this.#closing.abort(this.#lost);
    const closed = ({ socket }: Connection) =>
      new Promise((resolve) => socket.once("close", resolve).destroy());
    await Promise.all(Array.from(this.#all, closed));
  }

  async #open(): Promise<Connection> {
    const attempt = () => dial(this.#endpoint, this.#closing.signal);
    try {
      // Twice, because the server drops a handshake that our blocked event loop left half done.
      return this.#adopt(await attempt().catch(attempt));
    } catch (cause) {
      throw wrapError(
        "ERR_STORE_CONNECTION",
        `Cannot reach the TcpStore at ${this.address}`,
        cause,
      );
    }
  }

  #adopt(connection: Connection): Connection {
    this.#all.add(connection);
    connection.socket.once("close", () => {
      this.#all.delete(connection);
      if (!this.#idle.includes(connection)) return;
      this.giveUp(connection.socket.errored ?? new Error("its server has gone"));
    });
    return connection;
  }
}
