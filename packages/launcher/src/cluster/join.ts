// Brings a launcher into a job of several nodes: as the coordinator if it can host the endpoint, or else as a client.
import { StoreError, TcpStore } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { LaunchError, messageOf } from "../errors.js";
import { silenceLimitMs, userToken, type JobConfig, type RendezvousConfig } from "../job/config.js";
import { say } from "../output/console.js";
import { reachableHost, warnIfOutOfReach } from "./address.js";
import { CoordinatorServer } from "./coordinator-server.js";
import { remoteLink } from "./remote-link.js";
import { localLink } from "./local-link.js";
import type { CoordinatorLink, NodeHandle } from "./protocol.js";

export interface JoinOptions {
  readonly workerToken: string | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export async function joinJob(
  config: JobConfig,
  self: NodeHandle,
  options: JoinOptions,
): Promise<CoordinatorLink> {
  const { rendezvous, localAddr } = config;
  const host = await reachableHost(rendezvous.host, localAddr, options);
  const rendezvousStore = await listenIfHost(host, config);
  if (!rendezvousStore)
    return remoteLink(await connect(host, rendezvous, options), self, rendezvous);
  warnIfOutOfReach(rendezvousStore, config);
  return localLink(self, config, options.workerToken, {
    store: rendezvousStore,
    serve: (coordinator) =>
      new CoordinatorServer(rendezvousStore, coordinator, self.node, rendezvous),
  });
}

/** Retries with a short timeout, because a store's `timeoutMs` also bounds all its later calls. */
async function connect(
  host: string,
  config: RendezvousConfig,
  options: JoinOptions,
): Promise<TcpStore> {
  const { port } = config;
  const endpoint = { host, port, token: userToken(), timeoutMs: silenceLimitMs(config) };
  const giveUp = new AbortController();
  const abort = () => giveUp.abort();
  const deadline = new Deadline(options.timeoutMs, abort);
  options.signal.addEventListener("abort", abort);
  try {
    for (let attempt = 0; ; attempt++) {
      options.signal.throwIfAborted();
      try {
        return await TcpStore.connect({ ...endpoint, signal: giveUp.signal });
      } catch (error) {
        if (!(error instanceof StoreError && error.code === "ERR_STORE_TIMEOUT")) throw error;
        if (attempt === 0) say(`${error.message}; still trying`);
      }
    }
  } catch (error) {
    const when = giveUp.signal.aborted ? ` within ${options.timeoutMs / 1000} s` : "";
    throw new LaunchError(`cannot join the job${when}: ${messageOf(error)}`);
  } finally {
    deadline.cancel();
    options.signal.removeEventListener("abort", abort);
  }
}

async function listenIfHost(host: string, config: JobConfig): Promise<TcpStore | undefined> {
  const { port, isHost, nodeRank } = config.rendezvous;
  const listen = (address: string) => TcpStore.listen({ host: address, port, token: userToken() });
  if (isHost === false) return undefined;
  if (isHost === undefined) return listen(host).catch(() => undefined);
  try {
    // The endpoint may be an address that is only forwarded here, such as a Kubernetes Service's.
    return await listen(host).catch((error: unknown) =>
      config.localAddr && /EADDRNOTAVAIL/.test(messageOf(error))
        ? listen(config.localAddr)
        : Promise.reject(error),
    );
  } catch (error) {
    const why = nodeRank === undefined ? "is_host is set" : "its --node-rank is 0";
    throw new LaunchError(
      `${messageOf(error)}. This node must listen there because ${why}. ` +
        "If that address is only forwarded here, give this node's own as --local-addr.",
    );
  }
}
