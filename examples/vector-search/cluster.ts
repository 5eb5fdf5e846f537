// Keeps the vectors dealt among the ranks that are alive.
import { DistError } from "@rankwise/core";
import type { ProcessGroup } from "@rankwise/core";
import { loadShard, VECTORS } from "./vectors.ts";
import type { Shard } from "./vectors.ts";

/** A group, and this rank's shard in it. */
export interface Member {
  group: ProcessGroup;
  shard: Shard;
}

function rethrowUnlessLoss(error: unknown): void {
  if (!(error instanceof DistError && error.code === "ERR_DIST_PEER_LOST")) throw error;
}

function deal(group: ProcessGroup): Member {
  const edge = (rank: number) => Math.floor((VECTORS * rank) / group.size);
  const shard = loadShard(edge(group.rank), edge(group.rank + 1));
  console.log(`pid ${process.pid} holds vectors ${shard.start} to ${shard.end - 1}`);
  return { group, shard };
}

async function recover(group: ProcessGroup, loss: unknown): Promise<Member> {
  const survivors = await group.shrink();
  await group.close();
  // The service ends with the rank that has the HTTP server.
  if (survivors.ranks[0] !== 0) throw loss;
  return deal(survivors);
}

export class Cluster {
  #member: Promise<Member>;

  constructor(world: ProcessGroup) {
    this.#member = Promise.resolve(deal(world));
  }

  /** Runs `task`, and again among the survivors whenever a lost rank interrupts it. */
  async run<T>(task: (member: Member) => Promise<T>): Promise<T> {
    for (;;) {
      const current = this.#member;
      const member = await current;
      try {
        return await task(member);
      } catch (error) {
        rethrowUnlessLoss(error);
        // A loss interrupts every running task. The first starts the recovery, and all wait for it.
        if (this.#member === current) this.#member = recover(member.group, error);
      }
    }
  }

  async close(): Promise<void> {
    const { group } = await this.#member;
    await group.close().catch(rethrowUnlessLoss);
  }
}
