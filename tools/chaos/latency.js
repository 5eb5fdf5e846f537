// Measures how soon the last of four ranks learns of a fault, and how long a shrink takes.
import { fileURLToPath } from "node:url";
import { DistError, initProcessGroup } from "@rankwise/core";
import { startRanks } from "@rankwise/core/testing";
import { glooTcp } from "@rankwise/gloo-tcp";
import { defined, keysOf } from "../narrow.js";

/** @import { DistErrorCode } from "@rankwise/core" */
/** @import { RankContext, RunningRanks } from "@rankwise/core/testing" */
/** @typedef {[start: number, end: number]} Interval In milliseconds. */

const SIZE = 4;
const TRIALS = 20;

/**
 * The same clock in every process.
 * @type {() => number}
 */
const now = () => Number(process.hrtime.bigint()) / 1e6;

/**
 * When the call failed with this code. Any other ending throws.
 * @type {(code: DistErrorCode, call: Promise<void>) => Promise<number>}
 */
async function timeOf(code, call) {
  const error = await call.then(
    () => new Error(`the call did not fail with ${code}`),
    (/** @type {unknown} */ failure) => failure,
  );
  if (!(error instanceof DistError && error.code === code)) throw error;
  return now();
}

/**
 * One rank. It tells the interval of its mismatch, and returns that of its shrink.
 * @type {(context: RankContext<{ sharedMemory: boolean }>) => Promise<Interval>}
 */
export default async function trial({ rank, args: { sharedMemory }, tell }) {
  const world = await initProcessGroup({ backend: glooTcp({ sharedMemory }) });
  const group = defined(await world.newGroup(world.ranks));
  await world.barrier();
  const x = new Float32Array(rank === 0 ? 7 : 8);
  const mismatch = [now(), await timeOf("ERR_DIST_MISMATCH", group.allReduce(x))];

  /** @type {() => Promise<never>} */
  async function loop() {
    for (let call = 0; ; call++) {
      if (call === 100) await tell("looping", mismatch);
      await world.allReduce(new Float32Array(8));
    }
  }
  const lostAt = await timeOf("ERR_DIST_PEER_LOST", loop());
  const next = await world.shrink();
  /** @type {Interval} */
  const shrink = [lostAt, now()];
  await next.barrier();
  await Promise.all([world.close(), next.close()]);
  return shrink;
}

/**
 * From the last start to the last end.
 * @type {(times: Interval[]) => number}
 */
const span = (times) =>
  Math.max(...times.map(([, end]) => end)) - Math.max(...times.map(([start]) => start));

/** @type {(sharedMemory: boolean) => Promise<Record<"kill" | "mismatch" | "shrink", number>>} */
async function measure(sharedMemory) {
  /** @type {RunningRanks<Interval>} */
  const { ranks } = await startRanks(import.meta.url, { size: SIZE, args: { sharedMemory } });
  const mismatches = await Promise.all(
    ranks.map((rank) => /** @type {Promise<Interval>} */ (rank.heard("looping"))),
  );
  const killedAt = now();
  defined(ranks[0]).kill();
  const outcomes = await Promise.all(ranks.slice(1).map(({ outcome }) => outcome));
  for (const { error } of outcomes) if (error) throw error;
  const shrinks = outcomes.map(({ value }) => defined(value));
  const kill = span(shrinks.map(([lostAt]) => [killedAt, lostAt]));
  return { kill, mismatch: span(mismatches), shrink: span(shrinks) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const sharedMemory of [true, false]) {
    const trials = [];
    while (trials.length < TRIALS) trials.push(await measure(sharedMemory));
    console.log(`${SIZE} ranks over ${sharedMemory ? "shared memory" : "TCP"}, ${TRIALS} trials`);
    for (const name of keysOf(defined(trials[0]))) {
      const ms = trials.map((each) => each[name]).toSorted((a, b) => a - b);
      const [median, worst] = [ms[TRIALS / 2], ms.at(-1)].map((each) => defined(each).toFixed(1));
      console.log(`  ${name.padEnd(8)}  median ${median} ms, worst ${worst} ms`);
    }
  }
}
