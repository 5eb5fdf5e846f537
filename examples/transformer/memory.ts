// Measures the memory of the fullest rank over two steps. It takes the flags of train.ts.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { readOptions } from "./options.ts";
import { setUp, train } from "./training.ts";

/** Counts the backend's bytes. `tf.memory()` counts a buffer once per tensor that shares it. */
function watchBuffers(backend: tf.KernelBackend): { now: number; peak: number } {
  const usage = { now: 0, peak: 0 };
  const sizes = new Map<object, number>();
  const [write, dispose] = [backend.write.bind(backend), backend.disposeData.bind(backend)];
  backend.write = (values, shape, dtype) => {
    const id = write(values, shape, dtype);
    const size = tf.util.sizeFromShape(shape) * tf.util.bytesPerElement(dtype);
    sizes.set(id, size);
    usage.now += size;
    usage.peak = Math.max(usage.peak, usage.now);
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
const [weightsMiB, peakMiB, residentMiB] = bytes.map((count) =>
  Number((count / 2 ** 20).toFixed(1)),
);
if (world.rank === 0) console.log(JSON.stringify({ weightsMiB, peakMiB, residentMiB }));
await world.close();
