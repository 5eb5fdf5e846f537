// One rank of Rankwise in the benchmark. It executes the commands that ../job.js describes.
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { defined } from "../../narrow.js";
import { describeCall } from "./calls.js";
import { computation } from "./compute.js";
import { makeEveryCall } from "./every-call.js";
import { awaitedLoop, precededBy, syncLoop } from "./loops.js";

/** @import { Op } from "../cases.js" */
/** @import { Transport, Way } from "../implementations.js" */
/** @import { Verb } from "../job.js" */
/** @import { Elements } from "./calls.js" */

const [socketPath, capacity, transport, way] = /** @type {[string, string, Transport, Way]} */ (
  process.argv.slice(2)
);
const backend = glooTcp(transport === "shm" ? {} : { transport, sharedMemory: false });
const world = await initProcessGroup({ backend });
if (way !== "fresh") await makeEveryCall(world);

const repeat = way === "awaited" ? awaitedLoop : syncLoop;
const options = way === "labelled" ? { label: "gradients" } : undefined;
const compute = computation(0.2 + 0.02 * world.rank);

const source = new Float32Array(Number(capacity));
const inputs = new Float32Array(Number(capacity));
const outputs = new Float32Array(Number(capacity));
for (let i = 0, state = 1; i < source.length; i++) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  source[i] = (state >>> 16) + world.rank;
}

/**
 * @param {Verb} verb
 * @param {Op} op
 * @param {number} count
 * @param {number} calls
 * @returns {Promise<number>}
 */
async function execute(verb, op, count, calls) {
  const part = Math.floor(count / world.size);
  const x = inputs.subarray(0, op === "allGather" ? part : count);
  const y = outputs.subarray(0, op === "reduceScatter" ? part : count);
  const original = source.subarray(0, x.length);
  const refill = () => x.set(original);
  /** @type {Elements} */
  const base = (i) => defined(source[i]) - world.rank;
  const call = describeCall(world, op, { x, y, base, options });

  if (verb === "check") {
    const { result, expected } = call;
    result.fill(NaN);
    refill();
    await repeat(call, 1);
    let wrong = 0;
    for (let i = 0; i < result.length; i++) if (result[i] !== expected(i)) wrong++;
    return wrong;
  }
  const loop = verb === "repeat" ? repeat : precededBy(repeat, { rewrite: refill, compute }[verb]);
  refill();
  await loop(call, Math.floor(calls / 4));
  world.barrierSync();
  return (await loop(call, calls)) / calls / 1000;
}

/**
 * Starts a receive that none of the timed calls matches, and gives the function that completes it.
 * @returns {() => Promise<unknown>}
 */
function startPendingReceive() {
  const { rank, size } = world;
  const receive = world.recv(new Float32Array(2), (rank + size - 1) % size, { tag: 1 });
  return () =>
    Promise.all([receive, world.send(new Float32Array(2), (rank + 1) % size, { tag: 1 })]);
}

const driver = connect(socketPath);
for await (const line of createInterface({ input: driver })) {
  const [verb, op, count, calls] = /** @type {[Verb, Op, string, string]} */ (line.split(" "));
  const completeReceive = way === "pending" ? startPendingReceive() : undefined;
  const answer = await execute(verb, op, Number(count), Number(calls));
  world.barrierSync();
  await completeReceive?.();
  driver.write(`${answer}\n`);
}
await world.close();
