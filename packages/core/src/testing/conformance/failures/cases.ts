// The faults that the suite causes in a group of three, and the verdict that each must get.
import type { DistErrorCode } from "../../../errors.js";
import type { RankContext } from "../../harness/protocol.js";
import { withSyncTwins } from "../trial.js";
import type { Trial } from "../trial.js";

/** The group's members by world rank, out of order so that the two numberings differ. */
export const MEMBERS = [2, 0, 1];
/** The rank at fault, in the group's numbering. */
export const FAULTY = 1;

interface FailureCase {
  readonly code: DistErrorCode;
  /** The verdict's `ranks`, if not the faulty rank alone. */
  readonly ranks?: readonly number[];
  /** What the faulty rank is sent once it tells "looping". */
  readonly signal?: "SIGKILL" | "SIGSTOP";
  readonly shrinks?: boolean;
  /** The faulty rank's calls. */
  faulty(trial: Trial, context: Pick<RankContext, "tell" | "heard">): Promise<unknown>;
  /** The other ranks' calls, which must fail. */
  healthy(trial: Trial): Promise<unknown>;
}

const zeros = (trial: Trial, count: number) => trial.pattern(count, [0, 0]);

export const allReduce = async (trial: Trial, count = 8, timeoutMs?: number) =>
  trial.call("allReduce", await zeros(trial, count), { timeoutMs });

async function loop(trial: Trial, calls = Infinity): Promise<void> {
  for (let call = 0; call < calls; call++) await trial.checkUsable(`${call} others`);
}

const lostRank = {
  code: "ERR_DIST_PEER_LOST",
  async faulty(trial, { tell }) {
    await loop(trial, 10);
    await tell("looping");
    await loop(trial);
  },
  healthy: loop,
} satisfies FailureCase;

// A kill uses up a set of processes, so those cases come last.
export const CASES = withSyncTwins<FailureCase>({
  "mismatch: one rank's length": {
    code: "ERR_DIST_MISMATCH",
    faulty: (trial) => allReduce(trial, 7),
    healthy: allReduce,
  },
  "mismatch: a send and its receive": {
    code: "ERR_DIST_MISMATCH",
    ranks: [0, FAULTY],
    faulty: async (trial) => trial.call("recv", await zeros(trial, 7), 0),
    async healthy(trial) {
      if (trial.rank === 0) await trial.call("send", await zeros(trial, 8), FAULTY);
      // An eager send succeeds, so its rank learns of the failure here.
      await allReduce(trial);
    },
  },
  "timeout: a rank never calls": {
    code: "ERR_DIST_TIMEOUT",
    async faulty(trial, { heard }) {
      await heard("failed");
      // Nobody sends, so only the verdict can end this call, however late it arrives.
      await trial.call("recv", await zeros(trial, 8), 0);
    },
    healthy: (trial) => allReduce(trial, 8, 1500),
  },
  abort: { code: "ERR_DIST_ABORTED", faulty: ({ group }) => group.abort(), healthy: allReduce },
  close: { code: "ERR_DIST_PEER_LOST", faulty: ({ group }) => group.close(), healthy: allReduce },
  freeze: { ...lostRank, signal: "SIGSTOP" },
  "shrink: after a freeze": { ...lostRank, signal: "SIGSTOP", shrinks: true },
  kill: { ...lostRank, signal: "SIGKILL" },
  "shrink: after a kill": { ...lostRank, signal: "SIGKILL", shrinks: true },
});
