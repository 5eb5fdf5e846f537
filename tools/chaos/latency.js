// Measures how soon the last of four ranks learns of a fault, and how long a shrink takes.
import { fileURLToPath } from "node:url";
import { initProcessGroup } from "@rankwise/core";
import { startRanks } from "@rankwise/core/testing";
import { glooTcp } from "@rankwise/gloo-tcp";

const SIZE = 4;
const TRIALS = 20;

/** The same clock in every process. */
const now = () => Number(process.hrtime.bigint()) / 1e6;

async function timeOf(code, call) {
  const error = await call.then(
    () => new Error(`the call did not fail with ${code}`),
    (failure) => failure,
  );
  if (error.code !== code) throw error;
  return now();
}

export default async function trial({ rank, args: { sharedMemory }, tell }) {
  const world = await initProcessGroup({ backend: glooTcp({ sharedMemory }) });
  const group = await world.newGroup(world.ranks);
  await world.barrier();
  const x = new Float32Array(rank === 0 ? 7 : 8);
  const mismatch = [now(), await timeOf("ERR_DIST_MISMATCH", group.allReduce(x))];

  async function loop() {
    for (let call = 0; ; call++) {
      if (call === 100) await tell("looping", mismatch);
      await world.allReduce(new Float32Array(8));
    }
  }
  const lostAt = await timeOf("ERR_DIST_PEER_LOST", loop());
  const next = await world.shrink();
  const shrink = [lostAt, now()];
  await next.barrier();
  await Promise.all([world.close(), next.close()]);
  return shrink;
}

/** From the last start to the last end. */
const span = (times) =>
  Math.max(...times.map(([, end]) => end)) - Math.max(...times.map(([start]) => start));

async function measure(sharedMemory) {
  const { ranks } = await startRanks(import.meta.url, { size: SIZE, args: { sharedMemory } });
  const mismatches = await Promise.all(ranks.map((rank) => rank.heard("looping")));
  const killedAt = now();
  ranks[0].kill();
  const outcomes = await Promise.all(ranks.slice(1).map(({ outcome }) => outcome));
  for (const { error } of outcomes) if (error) throw error;
  const shrinks = outcomes.map(({ value }) => value);
  const kill = span(shrinks.map(([lostAt]) => [killedAt, lostAt]));
  return { kill, mismatch: span(mismatches), shrink: span(shrinks) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const sharedMemory of [true, false]) {
    const trials = [];
    while (trials.length < TRIALS) trials.push(await measure(sharedMemory));
    console.log(`${SIZE} ranks over ${sharedMemory ? "shared memory" : "TCP"}, ${TRIALS} trials`);
    for (const name of Object.keys(trials[0])) {
      const ms = trials.map((each) => each[name]).toSorted((a, b) => a - b);
      const [median, worst] = [ms[TRIALS / 2], ms.at(-1)].map((each) => each.toFixed(1));
      console.log(`  ${name.padEnd(8)}  median ${median} ms, worst ${worst} ms`);
    }
  }
}
