// What rank 0 and the workers send each other. A query and its answers share a tag of their own, so
// any number of queries can be in flight.
import type { Member } from "./cluster.ts";
import { nearest, searchShard } from "./vectors.ts";
import type { Match, Query } from "./vectors.ts";

/** The tag that tells a worker to stop. Queries take the others in turn. */
const STOP = 0;
const MAX_TAG = 2 ** 31 - 1;
let lastTag = STOP;

const workersOf = ({ group }: Member): number[] => [...group.ranks.keys()].slice(1);

/** On a worker: answers queries until it is told to stop. */
export async function answerQueries({ group, shard }: Member): Promise<void> {
  for await (const { from, tag, value } of group.messages<Query>()) {
    if (tag === STOP) break;
    await group.sendObject(searchShard(shard, value), from, { tag });
  }
  await group.barrier();
}

/** On rank 0: the nearest vectors in all shards. Its own is searched while the workers search theirs. */
export async function search(member: Member, query: Query): Promise<Match[]> {
  const { group, shard } = member;
  const tag = (lastTag = (lastTag % MAX_TAG) + 1);
  const answers = workersOf(member).map(async (worker) => {
    await group.sendObject(query, worker, { tag });
    return group.recvObject<Match[]>(worker, { tag });
  });
  const own = searchShard(shard, query);
  return nearest(own.concat(...(await Promise.all(answers))), query.k);
}

/**
 * On rank 0: throws as soon as a worker is lost, even with no query in flight, since the others are
 * then waiting in `shrink()`. It listens to a tag that no worker sends.
 */
export async function watchWorkers({ group }: Member, signal: AbortSignal): Promise<void> {
  await group.messages({ tag: STOP, signal }).next();
}

/** On rank 0. The barrier keeps every rank in the group while another may need it in `shrink()`. */
export async function stopWorkers(member: Member): Promise<void> {
  const { group } = member;
  for (const worker of workersOf(member)) await group.sendObject(null, worker, { tag: STOP });
  await group.barrier();
}
