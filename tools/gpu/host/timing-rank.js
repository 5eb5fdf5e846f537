// One rank of Rankwise's timing. timing_rank.py does the same with PyTorch.
import { initProcessGroup } from "@rankwise/core";
import { CudaStream, CudaTensor, nccl } from "@rankwise/nccl";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @import { RankContext } from "@rankwise/core/testing" */
/** @import { Row, Samples } from "./timing.js" */
/** @typedef {CudaTensor<"float32">} Floats */
/**
 * @typedef {object} Prepared
 * @property {() => void | Promise<void>} call
 * @property {[output: Floats, ...inputs: Floats[]]} tensors
 * @property {number} expected Each element of the output, after one call.
 */

/** @type {(count: number) => Floats} */
const ones = (count) => CudaTensor.from(new Float32Array(count).fill(1));

/** @type {Record<Row["op"], (world: ProcessGroup, count: number, stream: CudaStream) => Prepared>} */
const OPS = {
  allReduce(world, count) {
    const x = ones(count);
    return { call: () => world.allReduceSync(x), tensors: [x], expected: world.size };
  },
  allGather(world, count) {
    /** @type {[Floats, Floats]} */
    const tensors = [CudaTensor.zeros("float32", count * world.size), ones(count)];
    return { call: () => world.allGatherSingleSync(...tensors), tensors, expected: 1 };
  },
  enqueue(world, count, stream) {
    const x = ones(count);
    return { call: () => world.allReduce(x, { stream }), tensors: [x], expected: world.size };
  },
};

/** @type {(world: ProcessGroup, call: Prepared["call"], calls: number) => Promise<number>} */
async function secondsPerCall(world, call, calls) {
  const pending = [];
  world.barrierSync();
  const start = performance.now();
  for (let i = 0; i < calls; i++) pending.push(call());
  const ms = performance.now() - start;
  for (const done of pending) await done;
  return ms / 1000 / calls;
}

/** @type {(world: ProcessGroup, stream: CudaStream, row: Row) => Promise<number[]>} */
async function measure(world, stream, { op, count, calls, rounds }) {
  const { call, tensors, expected } = OPS[op](world, count, stream);
  await call();
  if (tensors[0].download().some((value) => value !== expected)) {
    throw new Error(`${op} of ${count} elements gave a wrong result`);
  }
  await secondsPerCall(world, call, calls);
  const seconds = [];
  while (seconds.length < rounds) seconds.push(await secondsPerCall(world, call, calls));
  for (const tensor of tensors) tensor.dispose();
  return seconds;
}

/** @type {(context: RankContext<{ plan: Row[], checkCalls: boolean }>) => Promise<Samples>} */
export default async function ({ args: { plan, checkCalls } }) {
  const world = await initProcessGroup({ backend: nccl({ checkCalls }) });
  const stream = new CudaStream();
  const samples = [];
  for (const row of plan) samples.push(await measure(world, stream, row));
  stream.dispose();
  await world.close();
  return samples;
}
