// Gets a process from a store's address to its place in a live attempt.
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
import { type Hello, introduce } from "./hello.js";
import { Leader } from "./leader.js";
import type { Role } from "./role.js";
import type { Venue, Visit } from "./venue.js";

export interface Arrival {
  role: Role;
  visit: Visit;
}

type Claim = Pick<Hello, "rank" | "size" | "backends">;

/** How long a rank 0 that cannot listen looks for another rank 0 at its address. */
const RIVAL_SEARCH_MS = 2000;

export function arrive(venue: Venue, claim: Claim, deadline: Deadline): Promise<Arrival> {
  const arrival = (claim.rank === 0 ? lead : follow)(venue, claim, deadline);
  const host = claim.rank === 0 ? "" : "rank 0 in ";
  return warnIfSlow(
    deadline,
    arrival,
    () => `rank ${claim.rank} is waiting for ${host}${venue.name}`,
  );
}

async function enter(visit: Visit, claim: Claim, start: (self: Hello) => Promise<Role>) {
  try {
    return { visit, role: await start(introduce({ ...claim, route: visit.route })) };
  } catch (error) {
    await settleWithin(GRACE_MS, visit.close());
    throw error;
  }
}

async function lead(venue: Venue, claim: Claim, deadline: Deadline): Promise<Arrival> {
  let visit: Visit;
  try {
    visit = await venue.open(deadline);
  } catch (error) {
    if (!venue.openAsClient) throw error;
    // If another rank 0 holds the address, saying hello to it makes every rank fail by name.
    const search = new Deadline(Math.min(RIVAL_SEARCH_MS, deadline.remainingMs));
    return venue
      .openAsClient(search)
      .then((rival) => enter(rival, claim, (self) => Follower.start(rival.store, self, search)))
      .catch(() => Promise.reject(cannotHost(venue, error)));
  }
  return enter(visit, claim, (self) => Leader.start(visit.store, venue, self, deadline));
}

async function follow(venue: Venue, claim: Claim, deadline: Deadline): Promise<Arrival> {
  for (;;) {
    const visit = await venue.open(deadline);
    try {
      return await enter(visit, claim, (self) => Follower.start(visit.store, self, deadline));
    } catch (error) {
      if (isTimeout(error) || deadline.passed) throw neverWelcomed(venue, claim, deadline, error);
      // This was the store of rank 0's previous group, which has closed. The next is on its way.
      if (!venue.hostedByRankZero || codeOf(error) !== "ERR_STORE_CONNECTION") throw error;
    }
  }
}

function cannotHost(venue: Venue, cause: unknown) {
  const message =
    `rank 0 cannot host ${venue.name}. The port must be free, and the address one of this ` +
    `host's; if it is forwarded here, set RANKWISE_LOCAL_ADDR. (${messageOf(cause)})`;
  return rendezvousError({ message, ranks: [0] }, cause);
}

function neverWelcomed(venue: Venue, { rank }: Claim, deadline: Deadline, cause: unknown) {
  const message =
    `rank 0 did not answer rank ${rank} in ${venue.name} within ${deadline.totalMs} ms. Either ` +
    `it is not running, or it formed its group with another process that claims rank ${rank}.`;
  return rendezvousError({ message, ranks: [0] }, cause);
}
