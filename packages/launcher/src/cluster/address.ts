// Finds the address behind a job's endpoint, as all of its nodes must see it.
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "@rankwise/store/runtime";
import { LaunchError, messageOf } from "../errors.js";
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
  if (!/^(127\.|::1$)/.test(await resolveWithRetries(host, retry))) return host;
  const outward = Object.values(networkInterfaces())
    .flat()
    .find((entry) => entry?.family === "IPv4" && !entry.internal);
  const address = localAddr ?? outward?.address ?? host;
  if (address !== host) say(`${host} resolves to loopback here, so ${address} stands in for it`);
  return address;
}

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
