// How the members agree whether to move to a grown group: three-phase commit (Skeen, 1981) over the
// old group, with a compare-and-set in the store as the termination protocol.
//
// The members vote, and if all are ready they pass a barrier. One that gets through both knows the
// decision. One for which the old group fails on the way proposes a decision to the store, and follows
// the first proposal made there: "abort" if it failed in the vote, and "commit" if in the barrier.
//
// Why all decide alike. If a member passed the barrier, all had entered it, so all propose "commit".
// If a member was not ready, none enters the barrier, so all propose "abort". Otherwise all follow
// the store. No member has a part that another lacks, so any of them can die.
import type { Decision } from "./round.js";

export interface CommitChannel {
  /** Whether every member is ready. It rejects if the old group fails, as `barrier` does. */
  vote(isReady: boolean): Promise<boolean>;
  barrier(): Promise<void>;
  /** Gives the first proposal, or nothing if the store does not say. */
  propose(proposal: Decision): Promise<Decision | undefined>;
  /** Proposes a decision that is certain, for the newcomers to read. */
  announce(decision: Decision): Promise<unknown>;
}

/** Gives nothing if both the old group and the store fail: this member can then join neither side. */
export async function decide(
  isReady: boolean,
  channel: CommitChannel,
): Promise<Decision | undefined> {
  let proposal: Decision = "abort";
  try {
    if (await channel.vote(isReady)) {
      proposal = "commit";
      await channel.barrier();
    }
  } catch {
    if (isReady) return channel.propose(proposal);
  }
  await channel.announce(proposal);
  return proposal;
}
