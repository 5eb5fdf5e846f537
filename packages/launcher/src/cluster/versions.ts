// Makes launchers of different protocol versions say so, where they would only hear silence.
// The newer one does the work, on the older one's queues. So every version must keep the messages
// that are used here: `join`, the `finish` that refuses one whose `agreed` differs, and `goodbye`.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "@rankwise/store";
import { nodeFailure, type Failure } from "../job/failure.js";
import { say } from "../output/console.js";
import { COORDINATOR, PROTOCOL_VERSION, consume, queueKey, type ToCoordinator } from "./queues.js";

const PROBE_POLL_MS = 100;

const OLDER_VERSIONS = Array.from({ length: PROTOCOL_VERSION - 1 }, (_, index) => index + 1);

const mismatch = (older: string, version: number, newer: string): Failure =>
  nodeFailure(
    `${older} is older than ${newer}: their protocol versions are ${version} and ` +
      `${PROTOCOL_VERSION}. Install the same version of @rankwise/launcher on every node`,
  );

/** Answers the launchers of older versions that try to join the coordinator on `host`. */
export function refuseOlderLaunchers(store: Store, host: string): void {
  for (const version of OLDER_VERSIONS) {
    void consume(store, queueKey(COORDINATOR, version), (received) => {
      const message = received as ToCoordinator;
      if (message.type !== "join" || "isProbe" in message) return;
      const failure = mismatch(
        `the launcher on ${message.node.host}`,
        version,
        `the coordinator on ${host}`,
      );
      say(`turned a node away: ${failure.summary}`);
      const refusal = JSON.stringify({ type: "finish", failure });
      store.queuePush(queueKey(message.from, version), refusal).catch(() => {});
    });
  }
}

/**
 * Asks to join in each older version, with flags that no coordinator accepts. Gives the failure to
 * report if one answers, and nothing once `signal` is aborted or the store is gone.
 */
export function probeForOlderCoordinator(
  store: Store,
  host: string,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const from = randomUUID();
  const probes = OLDER_VERSIONS.map(async (version) => {
    const send = (message: object) =>
      store.queuePush(queueKey(COORDINATOR, version), JSON.stringify({ from, ...message }));
    await send({ type: "join", isProbe: true, node: { id: from, agreed: {} } });
    // Polled, because each blocking pop would cost the coordinator another connection.
    while ((await store.queueLen(queueKey(from, version))) === 0)
      await sleep(PROBE_POLL_MS, undefined, { signal });
    await send({ type: "goodbye" }).catch(() => {});
    return mismatch(`the coordinator on ${host}`, version, "this launcher");
  });
  return Promise.any(probes).catch(() => undefined);
}
