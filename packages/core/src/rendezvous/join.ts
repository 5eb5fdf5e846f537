// Opens the store and joins a live attempt: as its leader on rank 0, and elsewhere as a follower.
import { Deadline } from "@rankwise/store/runtime";
import {
  codeOf,
  GRACE_MS,
  isTimeout,
  messageOf,
  rendezvousError,
  settleWithin,
  warnIfSlow,
} from "./failure.js";
import { Follower } from "./follower.js";
import { type Hello, makeHello } from "./hello.js";
import { Leader } from "./leader.js";
import type { Role } from "./role.js";
import type { StoreEndpoint, StoreConnection } from "./store-endpoint.js";

export interface Joined {
  role: Role;
  connection: StoreConnection;
}

type Claim = Pick<Hello, "rank" | "size" | "backends">;

/** How long a rank 0 that cannot listen looks for another rank 0 at its address. */
const DUPLICATE_SEARCH_MS = 2000;

export function joinAttempt(
  endpoint: StoreEndpoint,
  claim: Claim,
  deadline: Deadline,
): Promise<Joined> {
  const joining = (claim.rank === 0 ? lead : follow)(endpoint, claim, deadline);
  const host = claim.rank === 0 ? "" : "rank 0 in ";
  return warnIfSlow(
    deadline,
    joining,
    () => `rank ${claim.rank} is waiting for ${host}${endpoint.name}`,
  );
}

async function enter(
  connection: StoreConnection,
  claim: Claim,
  start: (self: Hello) => Promise<Role>,
) {
  try {
    return { connection, role: await start(makeHello({ ...claim, route: connection.route })) };
  } catch (error) {
    await settleWithin(GRACE_MS, connection.close());
    throw error;
  }
}

async function lead(endpoint: StoreEndpoint, claim: Claim, deadline: Deadline): Promise<Joined> {
  let connection: StoreConnection;
  try {
    connection = await endpoint.open(deadline);
  } catch (error) {
    if (!endpoint.openAsClient) throw error;
    // If another rank 0 holds the address, a hello to it fails every rank with an error naming both.
    const search = new Deadline(Math.min(DUPLICATE_SEARCH_MS, deadline.remainingMs));
    return endpoint
      .openAsClient(search)
      .then((duplicate) =>
        enter(duplicate, claim, (self) => Follower.start(duplicate.store, self, search)),
      )
      .catch(() => Promise.reject(cannotHost(endpoint, error)));
  }
  return enter(connection, claim, (self) =>
    Leader.start(connection.store, endpoint, self, deadline),
  );
}

async function follow(endpoint: StoreEndpoint, claim: Claim, deadline: Deadline): Promise<Joined> {
  for (;;) {
    const connection = await endpoint.open(deadline);
    try {
      return await enter(connection, claim, (self) =>
        Follower.start(connection.store, self, deadline),
      );
    } catch (error) {
      if (isTimeout(error) || deadline.passed)
        throw neverWelcomed(endpoint, claim, deadline, error);
      // This was the store of rank 0's previous group, which has closed. The next is on its way.
      if (!endpoint.hostedByRankZero || codeOf(error) !== "ERR_STORE_CONNECTION") throw error;
    }
  }
}

function cannotHost(endpoint: StoreEndpoint, cause: unknown) {
  const message =
    `rank 0 cannot host ${endpoint.name}. The port must be free, and the address one of this ` +
    `host's; if it is forwarded here, set RANKWISE_LOCAL_ADDR. (${messageOf(cause)})`;
  return rendezvousError({ message, ranks: [0] }, cause);
}

function neverWelcomed(
  endpoint: StoreEndpoint,
  { rank }: Claim,
  deadline: Deadline,
  cause: unknown,
) {
  const message =
    `rank 0 did not answer rank ${rank} in ${endpoint.name} within ${deadline.totalMs} ms. Either ` +
    `it is not running, or it formed its group with another process that claims rank ${rank}.`;
  return rendezvousError({ message, ranks: [0] }, cause);
}
