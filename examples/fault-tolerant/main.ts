// Counts the primes below two million on several ranks, one of which is killed halfway.
//
//   npx rankwise run --nproc-per-node 4 --on-failure continue examples/fault-tolerant/main.ts
import { DistError, initProcessGroup } from "@rankwise/core";
import type { ProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";

const LIMIT = 2_000_000;
const BATCH = 100_000;

interface State {
  /** The first number that is yet to be tested. */
  next: number;
  /** How many primes there are below `next`. */
  primes: number;
}

function isPrime(n: number): boolean {
  for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return false;
  return n > 1;
}

/** Shares a batch among whichever ranks the group has. */
async function countBatch(group: ProcessGroup, { next, primes }: State): Promise<State> {
  const edge = (rank: number) => next + Math.floor((BATCH * rank) / group.size);
  const count = new Int32Array(1);
  for (let n = edge(group.rank); n < edge(group.rank + 1); n++) if (isPrime(n)) count[0]++;
  await group.allReduce(count);
  return { next: next + BATCH, primes: primes + count[0] };
}

let group = await initProcessGroup({ backend: glooTcp() });
const willCrash = group.rank === 0 && group.size > 1;

// The state after each of the group's collectives. A failure can leave some ranks one ahead.
let states: State[] = [{ next: 0, primes: 0 }];
const latest = (): State => states[states.length - 1];

while (latest().next < LIMIT) {
  if (willCrash && latest().next === LIMIT / 2) process.kill(process.pid, "SIGKILL");
  try {
    const state = await countBatch(group, latest());
    states[group.sequence] = state;
  } catch (error) {
    if (!(error instanceof DistError && error.code === "ERR_DIST_PEER_LOST")) throw error;
    const survivors = await group.shrink();
    await group.close();
    group = survivors;
    states = [states[survivors.recovery.lastCompleted]];
    if (group.rank === 0) {
      console.log(error.message);
      console.log(`ranks ${group.ranks.join(", ")} go on from ${states[0].next}`);
    }
  }
}

if (group.rank === 0) console.log(`${latest().primes} primes below ${LIMIT}`);
await group.close();
