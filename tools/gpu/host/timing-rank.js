// One rank of Rankwise's timing. timing_rank.py does the same with PyTorch.
import { initProcessGroup } from "@rankwise/core";
import { CudaTensor, nccl } from "@rankwise/nccl";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @import { RankContext } from "@rankwise/core/testing" */
/** @import { Row, Samples } from "./timing.js" */
/** @typedef {CudaTensor<"float32">} Floats */
/**
 * @typedef {object} Prepared
 * @property {() => void} call
 * @property {[output: Floats, ...inputs: Floats[]]} tensors
 * @property {number} expected Each element of the output, after one call.
 */

/** @type {(count: number) => Floats} */
const ones = (count) => CudaTensor.from(new Float32Array(count).fill(1));

/** @type {Record<Row["op"], (world: ProcessGroup, count: number) => Prepared>} */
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
};

/** @type {(world: ProcessGroup, call: () => void, calls: number) => number} */
function secondsPerCall(world, call, calls) {
  world.barrierSync();
  const start = performance.now();
  for (let i = 0; i < calls; i++) call();
  return (performance.now() - start) / 1000 / calls;
}

/** @type {(context: RankContext<{ plan: Row[], checkCalls: boolean }>) => Promise<Samples>} */
export default async function ({ args: { plan, checkCalls } }) {
  const world = await initProcessGroup({ backend: nccl({ checkCalls }) });
  const samples = plan.map(({ op, count, calls, rounds }) => {
    const { call, tensors, expected } = OPS[op](world, count);
    call();
    if (tensors[0].download().some((value) => value !== expected)) {
      throw new Error(`${op} of ${count} elements gave a wrong result`);
    }
    secondsPerCall(world, call, calls);
    const seconds = Array.from({ length: rounds }, () => secondsPerCall(world, call, calls));
    for (const tensor of tensors) tensor.dispose();
    return seconds;
  });
  await world.close();
  return samples;
}
