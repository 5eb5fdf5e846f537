// Runs the example, but kills the first ranks 0 and 1 in the middle of a step, one epoch apart.
import { LayersModel } from "@tensorflow/tfjs";

const { RANK, RANKWISE_JOIN } = process.env;
const lastStep = RANKWISE_JOIN ? undefined : [20, 90][Number(RANK)];

// oxlint-disable-next-line typescript/unbound-method
const { trainOnBatch } = LayersModel.prototype;
let steps = 0;
LayersModel.prototype.trainOnBatch = async function (...batch) {
  const results = await trainOnBatch.apply(this, batch);
  if (++steps === lastStep) process.kill(process.pid, "SIGKILL");
  return results;
};
await import("../main.ts");
