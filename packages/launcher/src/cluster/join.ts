// Brings a launcher into its job: as the coordinator if the endpoint is its own, or else as a guest.
import { TcpStore } from "@rankwise/store";
import { LaunchError, messageOf } from "../errors.js";
import { userToken, type JobConfig } from "../job/config.js";
import { say } from "../output/console.js";
import { reachableHost } from "./address.js";
import { guestLink } from "./guest-link.js";
import { hostLink } from "./host-link.js";
import type { Link, Member } from "./protocol.js";

const WAITING_HINT_MS = 5_000;

export interface JoinOptions {
  readonly workerToken: string | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export async function joinJob(
  config: JobConfig,
  self: Member,
  options: JoinOptions,
): Promise<Link> {
  const { rendezvous, localAddr } = config;
  const { workerToken, timeoutMs, signal } = options;
  if (rendezvous.maxNodes === 1) return hostLink(undefined, self, config, workerToken);

  const host = await reachableHost(rendezvous.host, localAddr, options);
  const meeting = await listenIfHost(host, config);
  if (meeting) return hostLink(meeting, self, config, workerToken);

  const { port } = rendezvous;
  const hint = setTimeout(say, WAITING_HINT_MS, `waiting for a launcher at ${host}, port ${port}`);
  try {
    const store = await TcpStore.connect({ host, port, token: userToken(), timeoutMs, signal });
    return guestLink(store, self, rendezvous);
  } catch (error) {
    throw new LaunchError(`cannot join the job: ${messageOf(error)}`);
  } finally {
    clearTimeout(hint);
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
