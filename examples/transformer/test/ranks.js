// Makes many training runs in one set of processes, because starting a rank costs more than a run.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { readOptions } from "../options.ts";
import { sampleText } from "../sample.ts";
import { setUp, train } from "../training.ts";

async function runOn(group, args) {
  const options = readOptions(args, group.size);
  const run = await setUp(group, options);
  const [losses, tensors] = [[], []];
  for await (const { loss } of train(run)) {
    losses.push(loss);
    tensors.push(tf.memory().numTensors);
  }
  const sample = options.model === "gpt" ? sampleText(run, 4) : undefined;
  tf.disposeVariables();
  return { losses, sample, leaked: tensors.at(-1) - tensors[0] };
}

/** Takes the test's requests in turn, until it is killed. */
export default async function ({ heard, tell }) {
  const world = await initProcessGroup({ backend: glooTcp() });
  for (let turn = 0; ; turn++) {
    const { size, args } = await heard(`run ${turn}`);
    const group = await world.newGroup([...Array(size).keys()]);
    const result = await runOn(group, args);
    await group.close();
    await tell(`run ${turn}`, result);
  }
}
