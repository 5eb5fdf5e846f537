// A store that one process serves and the others reach over TCP, in PyTorch's protocol.
import { toInteger, toOptions, toSignal, toText, toTimeout } from "../arguments.js";
import { onAbort, poll, withTimeout } from "../waiting.js";
import { explain } from "../errors.js";
import { Store, type StoreOptions } from "../store.js";
import { TcpClient } from "./client.js";
import { dialUntilUp, type Endpoint, formatAddress } from "./connection.js";
import { Pool } from "./pool.js";
import { serveOnThread, type StoreServer } from "./serving.js";

export interface TcpStoreOptions extends StoreOptions {
  /** An IPv4 or IPv6 address, or a name. `127.0.0.1` by default. */
  host?: string | undefined;
  port: number;
  /** Counts this process among those that the server's owner waits for, as in PyTorch. */
  worldSize?: number | undefined;
  /** A secret that client and server prove to each other. PyTorch's cannot take part. */
  token?: string | undefined;
  /** Gives up opening the store. It has no effect once the store is open. */
  signal?: AbortSignal | undefined;
}

export interface TcpListenOptions extends Omit<TcpStoreOptions, "port"> {
  /** 0, the default, picks a free port. */
  port?: number | undefined;
  /**
   * Whether to wait until `worldSize` processes, this one included, have connected with a
   * `worldSize`. True by default, except on port 0, which nobody else could know yet.
   */
  waitForWorkers?: boolean | undefined;
}

type Settings = ReturnType<typeof toSettings>;

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** A store that one process serves and the others reach over TCP, in PyTorch's protocol. */
export class TcpStore extends Store {
  readonly host: string;
  readonly port: number;
  /** This process's IP address on its connection to the server. */
  readonly localAddress: string;

  private constructor(client: TcpClient, settings: Settings, localAddress: string) {
    super(client, settings);
    this.host = settings.host;
    this.port = settings.port;
    this.localAddress = localAddress;
  }

  /** Starts a server on a thread of its own and connects to it. `close()` stops it. */
  static async listen(options: TcpListenOptions = {}): Promise<TcpStore> {
    const { port = 0, waitForWorkers = port !== 0 } = toOptions(options);
    const settings = toSettings(options, toInteger("port", port, 0, 65_535));
    const { host, token, worldSize = 1 } = settings;
    const server = await serveOnThread({ host, port, token });
    const bound = { ...settings, port: server.port };
    const { address } = server;
    const endpoint = { ...bound, host: LOOPBACK_OF[address] ?? address };
    try {
      return await TcpStore.#open(bound, endpoint, waitForWorkers ? worldSize : 1, server);
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  /** Connects to a server, trying until it is up or `timeoutMs` has passed. */
  static async connect(options: TcpStoreOptions): Promise<TcpStore> {
    const settings = toSettings(options, toInteger("port", toOptions(options).port, 1, 65_535));
    return TcpStore.#open(settings, settings, 1);
  }

  static #open(settings: Settings, endpoint: Endpoint, quorum: number, server?: StoreServer) {
    let progress = "";
    const describe = () => `Connecting to the TcpStore at ${formatAddress(settings)}${progress}`;
    const attempt = async (signal: AbortSignal): Promise<TcpStore | false> => {
      const first = await dialUntilUp(endpoint, signal, (error) => {
        if (!signal.aborted) progress = ` (${explain(error)})`;
      });
      const pool = new Pool(endpoint, first);
      const client = new TcpClient(pool, server);
      const store = new TcpStore(client, settings, first.socket.localAddress!);
      if (settings.worldSize === undefined) return store;
      const unlisten = onAbort(signal, () => void pool.close());
      try {
        await client.join(quorum, signal, (joined) => {
          progress = ` (${joined} of ${quorum} processes have joined)`;
        });
        return store;
      } catch (error) {
        await pool.close();
        if (server || signal.aborted) throw error;
        // That server was closing, and its successor may be on its way.
        progress = ` (${explain(error)})`;
        return false;
      } finally {
        unlisten();
      }
    };
    return withTimeout({ ...settings, describe }, (signal) =>
      poll(() => attempt(signal), 1000, signal),
    );
  }
}

function toSettings(options: TcpListenOptions, port: number) {
  const { host = "127.0.0.1", worldSize, token } = options;
  return {
    // A URL's hostname keeps the brackets around an IPv6 address.
    host: toText("host", host).replace(/^\[(.+)\]$/, "$1"),
    port,
    worldSize: worldSize === undefined ? undefined : toInteger("worldSize", worldSize, 1),
    token: token === undefined ? undefined : toText("token", token),
    timeoutMs: toTimeout(options.timeoutMs),
    signal: toSignal(options.signal),
  };
}
