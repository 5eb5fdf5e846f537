// Finds the store that the rendezvous uses, and opens it as its host or as a client.
import { FileStore, HashStore, type Store, TcpStore } from "@rankwise/store";
import type { Deadline } from "@rankwise/store/runtime";
import { textOf } from "../show.js";
import { avoidLoopbackAlias, ownAddress } from "./addresses.js";
import { codeOf, rendezvousError } from "./failure.js";
import { connectWhileMoving, mayResolveLater } from "./host-name.js";
import type { Settings } from "./settings.js";
import { switchVariable, variable } from "./variables.js";

export interface StoreEndpoint {
  /** For messages: "the store at 10.0.0.1:29500". */
  name: string;
  /** Whether the store lives in rank 0's process, and so comes and goes with its rendezvous. */
  hostedByRankZero?: boolean;
  /** Whether a refusal is about `RANKWISE_TOKEN`, and not about a password of the store's own. */
  usesToken?: boolean;
  /** Opens a connection, or on the hosting rank the server. */
  open(deadline: Deadline): Promise<StoreConnection>;
  /** For a rank 0 that could not listen: connects to whoever does. */
  openAsClient?(deadline: Deadline): Promise<StoreConnection>;
  /** For such a rank 0: whether `open` may yet succeed after this error. */
  mayOpenLater?(error: unknown): boolean;
}

export interface StoreConnection {
  store: Store;
  /** The local address of the connection, where there is one. */
  route?: string | undefined;
  close(): Promise<void>;
}

const owning = (store: Store & { localAddress?: string | undefined }): StoreConnection => ({
  store,
  route: store.localAddress,
  close: () => store.close(),
});

export async function findEndpoint(settings: Settings): Promise<StoreEndpoint> {
  const { location, size: worldSize } = settings;
  switch (location.kind) {
    case "alone":
      return { name: "a store in memory", open: async () => owning(new HashStore()) };
    case "given":
      return {
        name: "the given store",
        open: async () => ({ ...owning(location.store), close: async () => {} }),
      };
    case "file":
      return {
        name: `the store in ${location.path}`,
        open: async ({ remainingMs: timeoutMs }) =>
          owning(await FileStore.open(location.path, { worldSize, timeoutMs })),
      };
    case "redis":
      return {
        // Not the whole URL, which may hold a password.
        name: `the Redis server at ${location.url.host}`,
        async open({ remainingMs: timeoutMs }) {
          const { RedisStore } = await import("@rankwise/store/redis");
          return owning(await RedisStore.connect({ url: location.url.href, timeoutMs }));
        },
      };
    case "tcp":
      return tcpEndpoint(location.host, location.port, settings);
  }
}

async function tcpEndpoint(
  givenHost: string,
  port: number,
  settings: Settings,
): Promise<StoreEndpoint> {
  const hostedByRankZero =
    variable("TORCHELASTIC_USE_AGENT_STORE") !== "True" || port !== Number(variable("MASTER_PORT"));
  // PyTorch's stores and clients know no tokens. Rankwise's launcher says if its own store does.
  const takesToken = switchVariable("RANKWISE_STORE_AUTH") ?? hostedByRankZero;
  const token = takesToken ? variable("RANKWISE_TOKEN") : undefined;
  const mayBeRemote = hostedByRankZero && settings.localSize !== settings.size;
  const host = mayBeRemote ? await avoidLoopbackAlias(givenHost) : givenHost;
  // A PyTorch rank 0 serves no rendezvous until every client has counted itself in.
  const worldSize = hostedByRankZero ? settings.size : undefined;

  async function openAsClient(deadline: Deadline) {
    const connect = (signal?: AbortSignal) =>
      TcpStore.connect({ host, port, token, worldSize, timeoutMs: deadline.remainingMs, signal });
    // A launcher has reached its store before it starts a worker.
    return owning(await (hostedByRankZero ? connectWhileMoving(host, connect) : connect()));
  }
  const mayOpenLater = (error: unknown) => mayResolveLater(host, (error as Error).cause);
  const openAsHost = async ({ remainingMs: timeoutMs }: Deadline) => {
    const listen = (on: string) => TcpStore.listen({ host: on, port, token, timeoutMs });
    return owning(
      await listen(host).catch(async (error: unknown) => {
        // Behind a NAT or a service address, the host that the others name is not rank 0's own.
        const own = await ownAddress();
        if (own && codeOf((error as Error).cause) !== "EADDRINUSE") return listen(own);
        throw error;
      }),
    );
  };
  const hosts = hostedByRankZero && settings.rank === 0;
  return {
    name: `the store at ${host.includes(":") ? `[${host}]` : host}:${port}`,
    hostedByRankZero,
    usesToken: true,
    ...(hosts ? { open: openAsHost, openAsClient, mayOpenLater } : { open: openAsClient }),
  };
}

/** Turns whatever a store threw into the error that the caller gets. A newcomer has no `rank`. */
export function storeFailure(endpoint: StoreEndpoint, rank: number | undefined, error: unknown) {
  const [who, own] = rank === undefined ? ["this process", []] : [`rank ${rank}`, [rank]];
  const failed = (message: string, ranks: number[]) => rendezvousError({ message, ranks }, error);
  if (codeOf(error) === "ERR_STORE_AUTH" && endpoint.usesToken) {
    return failed(
      `${who} and ${endpoint.name} do not hold the same token. Set RANKWISE_TOKEN to the same ` +
        `value on every rank, or on none. In a job with PyTorch ranks, also set ` +
        `RANKWISE_STORE_AUTH=0. (${textOf(error)})`,
      own,
    );
  }
  if (endpoint.hostedByRankZero && rank !== 0) {
    return failed(
      `${who} cannot reach rank 0, which hosts ${endpoint.name}. Check that rank 0 is ` +
        `running, and the address. (${textOf(error)})`,
      [0],
    );
  }
  return failed(`${who} cannot use ${endpoint.name}. (${textOf(error)})`, own);
}
