// Brings a launcher into a job of several nodes: as the coordinator if it can host the endpoint, or else as a client.
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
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

const RETRY_MS = 250;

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
  const { store, isHosted } = await openEndpoint(host, config, options);
  if (!isHosted) return remoteLink(store, self, rendezvous);
  warnIfOutOfReach(store, config);
  return localLink(self, config, options.workerToken, {
    store,
    serve: (coordinator) => new CoordinatorServer(store, coordinator, self.node, rendezvous),
  });
}

/** A failure that may pass: the coordinator is not up yet, or the endpoint's name does not lead here yet. */
class NotYet extends Error {}

/** Tries hosting afresh each time, since in Kubernetes a pod's name may lead at first to the pod before it. */
async function openEndpoint(host: string, config: JobConfig, options: JoinOptions) {
  const giveUp = new AbortController();
  const abort = () => giveUp.abort();
  const deadline = new Deadline(options.timeoutMs, abort);
  options.signal.addEventListener("abort", abort);
  try {
    for (let attempt = 0; ; attempt++) {
      options.signal.throwIfAborted();
      try {
        const hosted = await listenIfHost(host, config);
        const store = hosted ?? (await connect(host, config.rendezvous, giveUp.signal));
        return { store, isHosted: store === hosted };
      } catch (error) {
        if (!(error instanceof NotYet) || giveUp.signal.aborted) throw error;
        if (attempt === 0) say(`${error.message}; still trying`);
        await sleep(RETRY_MS);
      }
    }
  } catch (error) {
    if (error instanceof LaunchError) throw error;
    const when = giveUp.signal.aborted ? ` within ${options.timeoutMs / 1000} s` : "";
    throw new LaunchError(`cannot join the job${when}: ${messageOf(error)}`);
  } finally {
    deadline.cancel();
    options.signal.removeEventListener("abort", abort);
  }
}

/** With a short timeout, because a store's `timeoutMs` also bounds all its later calls. */
async function connect(host: string, config: RendezvousConfig, signal: AbortSignal) {
  const endpoint = { host, port: config.port, token: userToken() };
  try {
    return await TcpStore.connect({ ...endpoint, timeoutMs: silenceLimitMs(config), signal });
  } catch (error) {
    const isTimeout = error instanceof StoreError && error.code === "ERR_STORE_TIMEOUT";
    throw isTimeout ? new NotYet(error.message) : error;
  }
}

/** Whether an error from listening says that the address is another host's, or that the name has none. */
const isElsewhere = (error: unknown) => /EADDRNOTAVAIL|getaddrinfo/.test(messageOf(error));

async function listenIfHost(host: string, config: JobConfig): Promise<TcpStore | undefined> {
  const { port, isHost, nodeRank } = config.rendezvous;
  const listen = (address: string) => TcpStore.listen({ host: address, port, token: userToken() });
  if (isHost === false) return undefined;
  if (isHost === undefined) return listen(host).catch(() => undefined);
  try {
    // The endpoint may be an address that is only forwarded here, such as a Kubernetes Service's.
    return await listen(host).catch((error: unknown) =>
      config.localAddr && isElsewhere(error) ? listen(config.localAddr) : Promise.reject(error),
    );
  } catch (error) {
    const why = nodeRank === undefined ? "is_host is set" : "its --node-rank is 0";
    const message =
      `${messageOf(error)}. This node must listen there because ${why}. ` +
      "If that address is only forwarded here, give this node's own as --local-addr";
    throw !isIP(host) && isElsewhere(error) ? new NotYet(message) : new LaunchError(message);
  }
}
