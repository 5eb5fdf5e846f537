// One rank of Rankwise in the benchmark. It obeys the commands that ../job.js describes.
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { describeCall } from "./calls.js";
import { makeEveryCall } from "./every-call.js";

const [socketPath, capacity, transport, style] = process.argv.slice(2);
const world = await initProcessGroup({ backend: glooTcp({ sharedMemory: transport === "shm" }) });
await makeEveryCall(world);

const [source, inputs, outputs] = [0, 1, 2].map(() => new Float32Array(Number(capacity)));
for (let i = 0, state = 1; i < source.length; i++) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  source[i] = (state >>> 16) + world.rank;
}

/** Each gives the milliseconds that the calls took. */
const LOOPS = {
  sync(call, calls) {
    const start = performance.now();
    for (let i = 0; i < calls; i++) call();
    return performance.now() - start;
  },
  async awaited(call, calls) {
    const start = performance.now();
    for (let i = 0; i < calls; i++) await call();
    return performance.now() - start;
  },
};

async function obey(verb, op, count, calls) {
  const part = Math.floor(count / world.size);
  const x = inputs.subarray(0, op === "allGather" ? part : count);
  const y = outputs.subarray(0, op === "reduceScatter" ? part : count);
  const fresh = source.subarray(0, x.length);
  const base = (i) => source[i] - world.rank;
  const { [style]: call, result, expected } = describeCall(world, op, { x, y, base });
  const repeat = (times) => LOOPS[style](call, times);

  async function rewrite(times) {
    let ms = 0;
    for (let i = 0; i < times; i++) {
      x.set(fresh);
      ms += style === "sync" ? repeat(1) : await repeat(1);
    }
    return ms;
  }

  if (verb === "check") {
    result.fill(NaN);
    await rewrite(1);
    let wrong = 0;
    for (let i = 0; i < result.length; i++) if (result[i] !== expected(i)) wrong++;
    return wrong;
  }
  const loop = { repeat, rewrite }[verb];
  x.set(fresh);
  await loop(Math.floor(calls / 4));
  world.barrierSync();
  return (await loop(calls)) / calls / 1000;
}

const driver = connect(socketPath);
for await (const line of createInterface({ input: driver })) {
  const [verb, op, count, calls] = line.split(" ");
  const answer = await obey(verb, op, Number(count), Number(calls));
  world.barrierSync();
  driver.write(`${answer}\n`);
}
await world.close();
