// Measures the memory of the fullest rank over two steps. It takes the flags of train.ts.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { readOptions } from "./options.ts";
import { setUp, train } from "./training.ts";

/** Counts the backend's buffers. `tf.memory()` would count one again for each tensor that shares it. */
function watchBuffers(backend) {
  const usage = { now: 0, peak: 0 };
  const sizes = new Map();
  const [write, dispose] = [backend.write.bind(backend), backend.disposeData.bind(backend)];
  backend.write = (values, shape, dtype) => {
    const id = write(values, shape, dtype);
    sizes.set(id, tf.util.sizeFromShape(shape) * tf.util.bytesPerElement(dtype));
    usage.peak = Math.max(usage.peak, (usage.now += sizes.get(id)));
    return id;
  };
  backend.disposeData = (id, force) => {
    if (!dispose(id, force)) return false;
    usage.now -= sizes.get(id) ?? 0;
    sizes.delete(id);
    return true;
  };
  return usage;
}

const usage = watchBuffers(tf.backend());
const world = await initProcessGroup({ backend: glooTcp() });
// The second step is the first that starts with the optimizer's state.
const run = await setUp(world, readOptions([...process.argv.slice(2), "--steps", "2"], world.size));
const weights = usage.now;
for await (const _ of train(run));

const bytes = Float64Array.of(weights, usage.peak, process.resourceUsage().maxRSS * 1024);
await world.allReduce(bytes, { op: "max" });
const [weightsMiB, peakMiB, residentMiB] = bytes.map((count) => (count / 2 ** 20).toFixed(1));
if (world.rank === 0) console.log(JSON.stringify({ weightsMiB, peakMiB, residentMiB }));
await world.close();
