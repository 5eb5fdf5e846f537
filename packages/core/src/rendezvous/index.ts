// Brings the ranks of a job together through a store, so that their backends can connect.
import { PrefixStore } from "@rankwise/store";
import { Deadline } from "@rankwise/store/runtime";
import { DistError } from "../errors.js";
import { textOf } from "../show.js";
import { ownAddress, reachableAddress } from "./addresses.js";
import { joinAttempt } from "./join.js";
import { GRACE_MS, settleWithin, warn } from "./failure.js";
import { deriveSecret, nameOf } from "./hello.js";
import { readSettings } from "./settings.js";
import type { Rendezvous, RendezvousOptions } from "./types.js";
import { findEndpoint, storeFailure } from "./store-endpoint.js";

export async function rendezvous(
  options: RendezvousOptions & {
    timeoutMs: number;
    backends: readonly string[];
    elastic?: boolean;
  },
): Promise<Rendezvous> {
  const deadline = new Deadline(options.timeoutMs);
  const { backends, elastic = false } = options;
  const settings = readSettings(options);
  const configured = await ownAddress();
  const { rank, size, hint } = settings;
  if (size === 1 && hint) warn(`this process is a group of one. ${hint}`);
  const endpoint = await findEndpoint(settings);
  const rethrow = (error: unknown): never => {
    throw error instanceof DistError ? error : storeFailure(endpoint, rank, error);
  };

  const claim = { rank, size, backends, elastic };
  const { role, connection } = await joinAttempt(endpoint, claim, deadline).catch(rethrow);
  const { attempt, self } = role;

  let released = false;
  async function release() {
    released = true;
    attempt.stopWatching();
    await connection.close().catch(() => {});
  }
  async function abandon(reason: unknown) {
    if (released) return;
    const failure = { message: `${nameOf(self)} gave up: ${textOf(reason)}`, ranks: [rank] };
    const told = attempt.fail(failure).then(() => role.leaveAfterFailure());
    await settleWithin(2 * GRACE_MS, told);
    await settleWithin(GRACE_MS, release());
  }
  async function abandonAndRethrow(error: unknown) {
    await abandon(error);
    return rethrow(error);
  }

  const roster = await role.roster(hint).catch(abandonAndRethrow);
  const neighbours = roster.filter(({ network }) => network === self.network);
  return {
    rank,
    size,
    roster,
    localRank: settings.localRank ?? neighbours.findIndex((member) => member.rank === rank),
    members: roster.map(({ host, pid }) => ({ host, pid })),
    get localAddress() {
      return configured ?? reachableAddress(self, roster);
    },
    secret: deriveSecret(roster),
    store: new PrefixStore("backends", attempt.store),
    exchange: (key, value) => attempt.exchange(rank, key, value).catch(rethrow),
    finish: async () => {
      if (!released) await role.leave().then(release, abandonAndRethrow);
    },
    abandon,
  };
}
