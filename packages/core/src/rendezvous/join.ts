// Opens the store and joins a live attempt: as its leader on rank 0, and elsewhere as a follower.
import { setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "@rankwise/store/runtime";
import { textOf } from "../show.js";
import {
  codeOf,
  GRACE_MS,
  isTimeout,
  rendezvousError,
  settleWithin,
  warnIfSlow,
} from "./failure.js";
import { Follower } from "./follower.js";
import { type Claim, identify } from "./hello.js";
import { Leader } from "./leader.js";
import type { Role } from "./role.js";
import type { StoreConnection, StoreEndpoint } from "./store-endpoint.js";

/** How long a rank 0 that cannot listen looks for another rank 0 at its address. */
const DUPLICATE_SEARCH_MS = 2000;
/** The search may end at once, as when a stranger holds the address. */
const RETRY_PAUSE_MS = 200;

export function joinAttempt(
  endpoint: StoreEndpoint,
  claim: Claim,
  deadline: Deadline,
): Promise<{ role: Role; connection: StoreConnection }> {
  const { rank } = claim;
  let obstacle = "";

  async function enter(connection: StoreConnection, as: "leader" | "follower", limit = deadline) {
    const { store, route } = connection;
    try {
      const self = identify({ ...claim, route });
      if (as === "follower") return { connection, role: await Follower.start(store, self, limit) };
      return { connection, role: await Leader.start(store, endpoint, self, limit) };
    } catch (error) {
      await settleWithin(GRACE_MS, connection.close());
      throw error;
    }
  }

  /** If another rank 0 holds the address, a hello to it fails every rank with an error naming both. */
  async function joinOtherLeader() {
    const search = new Deadline(Math.min(DUPLICATE_SEARCH_MS, deadline.remainingMs));
    try {
      return await enter(await endpoint.openAsClient!(search), "follower", search);
    } catch {
      return undefined;
    }
  }

  async function lead() {
    for (;;) {
      let connection: StoreConnection;
      try {
        connection = await endpoint.open(deadline);
      } catch (cause) {
        if (!endpoint.openAsClient) throw cause;
        obstacle = `, which it cannot host (${textOf(cause)})`;
        const joined = await joinOtherLeader();
        if (joined) return joined;
        await waitToHostAgain(cause);
        continue;
      }
      return enter(connection, "leader");
    }
  }

  /** Throws unless there is reason and time to try again. */
  async function waitToHostAgain(cause: unknown) {
    let advice = "The port must be free, and the address one of this host's";
    if (endpoint.mayOpenLater?.(cause)) {
      await sleep(Math.min(RETRY_PAUSE_MS, deadline.remainingMs));
      if (!deadline.passed) return;
      advice = `Its name did not resolve to one of this host's addresses within ${deadline.totalMs} ms`;
    }
    const message =
      `rank 0 cannot host ${endpoint.name}. ${advice}; if it is forwarded here, set ` +
      `RANKWISE_LOCAL_ADDR. (${textOf(cause)})`;
    throw rendezvousError({ message, ranks: [0] }, cause);
  }

  async function follow() {
    for (;;) {
      const connection = await endpoint.open(deadline);
      try {
        return await enter(connection, "follower");
      } catch (error) {
        if (isTimeout(error) || deadline.passed) {
          const message =
            `rank 0 did not answer rank ${rank} in ${endpoint.name} within ${deadline.totalMs} ms. Either ` +
            `it is not running, or it formed its group with another process that claims rank ${rank}.`;
          throw rendezvousError({ message, ranks: [0] }, error);
        }
        // This was the store of rank 0's previous group, which has closed. The next is on its way.
        if (!endpoint.hostedByRankZero || codeOf(error) !== "ERR_STORE_CONNECTION") throw error;
      }
    }
  }

  const waitingFor = `rank ${rank} is waiting for ${rank === 0 ? "" : "rank 0 in "}${endpoint.name}`;
  return warnIfSlow(deadline, rank === 0 ? lead() : follow(), () => waitingFor + obstacle);
}
