// Counts the primes below two million on several ranks, one of which is killed halfway.
//
//   npx rankwise run --nproc-per-node 4 --on-failure continue examples/fault-tolerant/main.ts
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";

const LIMIT = 2_000_000;
const BATCH = 100_000;

function isPrime(n) {
  for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return false;
  return n > 1;
}

/** Shares a batch among whichever ranks the group has. */
async function countBatch(group, { next, primes }) {
  const edge = (rank) => next + Math.floor((BATCH * rank) / group.size);
  const count = new Int32Array(1);
  for (let n = edge(group.rank); n < edge(group.rank + 1); n++) if (isPrime(n)) count[0]++;
  await group.allReduce(count);
  return { next: next + BATCH, primes: primes + count[0] };
}

let group = await initProcessGroup({ backend: glooTcp() });
const isDoomed = group.rank === 0 && group.size > 1;

// The state after each of the group's collectives. A failure can leave some ranks one ahead.
let states = [{ next: 0, primes: 0 }];
while (states.at(-1).next < LIMIT) {
  if (isDoomed && states.at(-1).next === LIMIT / 2) process.kill(process.pid, "SIGKILL");
  try {
    const state = await countBatch(group, states.at(-1));
    states[group.sequence] = state;
  } catch (error) {
    if (error.code !== "ERR_DIST_PEER_LOST") throw error;
    const failed = group;
    group = await failed.shrink();
    await failed.close();
    states = [states[group.recovery.lastCompleted]];
    if (group.rank === 0) {
      console.log(error.message);
      console.log(`ranks ${group.ranks.join(", ")} go on from ${states[0].next}`);
    }
  }
}

if (group.rank === 0) console.log(`${states.at(-1).primes} primes below ${LIMIT}`);
await group.close();
