// Connects the world that a round has planned, on a member or a newcomer, within the plan's time.
import { PrefixStore, type Store } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { DistError, isRefusal } from "../errors.js";
import { connectWorld } from "../group/connect.js";
import { recoveryOf, type Successor } from "../group/recovery.js";
import { reachableAddress } from "../rendezvous/addresses.js";
import { Attempt } from "../rendezvous/attempt.js";
import { GRACE_MS, rendezvousError, type Failure } from "../rendezvous/failure.js";
import { deriveSecret, processOf } from "../rendezvous/hello.js";
import type { Rendezvous } from "../rendezvous/types.js";
import { textOf } from "../show.js";
import type { JobSettings } from "./elastic.js";
import { watchExits } from "./exits.js";
import type { Plan } from "./round.js";

function tooSlow({ roster, joinedRanks, connectMs }: Plan): Failure {
  const newcomers = joinedRanks.map((rank) => `(${processOf(roster[rank]!)})`).join(", ");
  const message =
    `the group did not connect with ${newcomers} within ${connectMs} ms. ` +
    "A process died or stalled, or the network keeps them apart.";
  return { message, ranks: [] };
}

/**
 * Gives the planned group once all its ranks have connected. It rejects with a `DistError` as soon as
 * one gives up, `cancel` fires or the time is up, even if a backend is still at work.
 */
export async function connectPlanned(
  store: Store,
  plan: Plan,
  rank: number,
  { backends, timeoutMs, localAddress }: JobSettings,
  cancel = new AbortController(),
): Promise<Successor> {
  const { nonce, roster, joinedRanks, lastCompleted, connectMs } = plan;
  const { signal } = cancel;
  signal.throwIfAborted();
  const self = roster[rank]!;
  const size = roster.length;
  const gaveUp = (error: unknown) => `rank ${rank} (${processOf(self)}) gave up: ${textOf(error)}`;
  let isOver = false;
  const giveUp = (error: unknown): void => {
    if (isOver) return;
    if (error instanceof DistError && !isRefusal(error)) cancel.abort(error);
    else cancel.abort(rendezvousError({ message: gaveUp(error), ranks: [rank] }, error));
  };
  const cancelled = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
  });

  // The attempt's own deadline comes later, since it would blame a rank that may only be slow.
  const attempt = new Attempt(store, { nonce, size }, new Deadline(connectMs + GRACE_MS));
  const deadline = new Deadline(connectMs, () => giveUp(rendezvousError(tooSlow(plan))));
  attempt.failure.catch(giveUp);
  // Members hear of each other's deaths from the old group.
  const watched = joinedRanks.includes(rank) ? roster : roster.slice(joinedRanks[0]);
  const stopWatching = watchExits(watched, (gone) => {
    const message = `rank ${roster.indexOf(gone)} (${processOf(gone)}) has exited.`;
    giveUp(rendezvousError({ message, ranks: [] }));
  });
  const rendezvous: Rendezvous = {
    rank,
    size,
    roster,
    localRank: self.localRank!,
    members: roster.map(({ host, pid }) => ({ host, pid })),
    get localAddress() {
      return localAddress ?? reachableAddress(self, roster);
    },
    secret: deriveSecret([plan, ...roster]),
    store: new PrefixStore("backends", attempt.store),
    exchange: (key, value) => Promise.race([cancelled, attempt.exchange(rank, key, value)]),
    finish: () => rendezvous.exchange("connected", "").then(() => {}),
    abandon: async (error) => giveUp(error),
  };
  const connecting = connectWorld(rendezvous, backends, timeoutMs, signal);
  try {
    const group = await Promise.race([cancelled, connecting]);
    return { group, recovery: recoveryOf(lastCompleted, { joined: joinedRanks }) };
  } catch (error) {
    connecting.then((group) => group.abort(error)).catch(() => {});
    await attempt.fail({ message: gaveUp(error), ranks: (error as DistError).worldRanks });
    throw error;
  } finally {
    isOver = true;
    deadline.cancel();
    stopWatching();
    attempt.stopWatching();
  }
}
