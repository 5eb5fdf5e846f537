// Keeps a job going under `rankwise run --on-failure replace`, from each of its groups to the next.
import { DistError } from "@rankwise/core";
import type { ProcessGroup } from "@rankwise/core";

/** Unless the launcher replaces lost ranks, a loss ends the job, which restarts from its checkpoint. */
function rethrowUnlessLoss(error: unknown): void {
  const isLoss = error instanceof DistError && error.code === "ERR_DIST_PEER_LOST";
  if (!isLoss || !process.env.RANKWISE_ELASTIC) throw error;
}

/** Runs `work` again in each grown group that it returns, and among the survivors of each loss. */
export async function inEachGroup(
  group: ProcessGroup,
  work: (group: ProcessGroup) => Promise<ProcessGroup | null>,
): Promise<void> {
  const next = await work(group).catch((error: unknown) => {
    rethrowUnlessLoss(error);
    return group.shrink();
  });
  await group.close().catch(rethrowUnlessLoss);
  if (next) return inEachGroup(next, work);
}
