// Follows the name of rank 0's host, which may resolve late, or at first to the pod that had it before.
import { isIP } from "node:net";
import { resolveHost } from "./addresses.js";
import { codeOf } from "./failure.js";

const LOOKUP_INTERVAL_MS = 1000;

/** Whether the system's `error` on listening says that the name `host` does not lead here yet. */
export const mayResolveLater = (host: string, error: unknown): boolean =>
  !isIP(host) &&
  (codeOf(error) === "EADDRNOTAVAIL" ||
    (error as NodeJS.ErrnoException | undefined)?.syscall === "getaddrinfo");

const addressesOf = (host: string): Promise<string[]> => resolveHost(host).catch(() => []);

/**
 * Runs `connect`, and starts it again whenever `host` moves. An address whose pod has gone may drop
 * packets, and then one try at it lasts for minutes.
 */
export async function connectWhileMoving<T>(
  host: string,
  connect: (signal?: AbortSignal) => Promise<T>,
): Promise<T> {
  if (isIP(host)) return connect();
  let known = await addressesOf(host);
  async function abortIfMoved(moved: AbortController) {
    const current = await addressesOf(host);
    if (current.length === 0) return;
    if (known.some((address) => !current.includes(address))) moved.abort();
    known = current;
  }
  for (;;) {
    const moved = new AbortController();
    const timer = setInterval(() => void abortIfMoved(moved), LOOKUP_INTERVAL_MS);
    try {
      return await connect(moved.signal);
    } catch (error) {
      if (!moved.signal.aborted) throw error;
    } finally {
      clearInterval(timer);
    }
  }
}
