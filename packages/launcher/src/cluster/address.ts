// Finds the address behind a job's endpoint, as all of its nodes must see it.
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { TcpStore } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { LaunchError, messageOf } from "../errors.js";
import type { JobConfig } from "../job/config.js";
import { say } from "../output/console.js";

const LOOKUP_RETRY_MS = 500;

interface Retry {
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/**
 * Gives `host`, unless it is this machine's name and resolves to loopback here (Debian's 127.0.1.1),
 * where no other node could reach it.
 */
export async function reachableHost(
  host: string,
  localAddr: string | undefined,
  retry: Retry,
): Promise<string> {
  if (isIP(host) || /(^|[.-])localhost\b/.test(host)) return host;
  if (!isLoopback(await resolveWithRetries(host, retry))) return host;
  const address = localAddr ?? outwardAddress() ?? host;
  if (address !== host) say(`${host} resolves to loopback here, so ${address} stands in for it`);
  return address;
}

/** Says where the coordinator listens, if the other nodes may well be dialling another address. */
export function warnIfOutOfReach(
  { host, localAddress, port }: TcpStore,
  { rendezvous, localAddr }: JobConfig,
): void {
  if (host === "0.0.0.0" || host === "::") return;
  const where = `this node listens only on ${localAddress}, port ${port}`;
  if (isLoopback(localAddress)) {
    const address = outwardAddress() ?? "ADDRESS";
    const flag =
      rendezvous.nodeRank === undefined
        ? `--rdzv-endpoint ${address}:${port}`
        : `--master-addr ${address} (or --rdzv-endpoint ${address}:${port})`;
    say(
      `${where}, which no other host can reach. If the job has other hosts, ` +
        `give every node, this one too, an address of this host that they can: ${flag}`,
    );
  } else if (host !== rendezvous.host && !localAddr) {
    say(`${where}. If the other nodes reach it at another address, give that as --local-addr`);
  }
}

const isLoopback = (address: string): boolean => /^((::ffff:)?127\.|::1$)/.test(address);

const outwardAddress = (): string | undefined =>
  Object.values(networkInterfaces())
    .flat()
    .find((entry) => entry?.family === "IPv4" && !entry.internal)?.address;

/** Kubernetes publishes a pod's name some time after it starts the pod. */
async function resolveWithRetries(host: string, { timeoutMs, signal }: Retry): Promise<string> {
  const deadline = new Deadline(timeoutMs);
  for (let attempt = 0; ; attempt++) {
    try {
      return (await lookup(host)).address;
    } catch (error) {
      const problem = `cannot resolve ${host}: ${messageOf(error)}`;
      if (deadline.passed) throw new LaunchError(problem);
      if (attempt === 0) say(`${problem}; still trying`);
      await sleep(LOOKUP_RETRY_MS, undefined, { signal });
    }
  }
}
