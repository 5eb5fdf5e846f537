import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { expect, test } from "vitest";
import { Adam } from "../adam.ts";

test("it steps as TensorFlow.js's Adam does", async () => {
  await tf.setBackend("wasm");
  const [ours, theirs] = [new Adam(0.1), tf.train.adam(0.1, 0.9, 0.999, 1e-7)].map((optimizer) => {
    const x = tf.variable(tf.tensor([1, -2, 0.1]));
    for (let step = 0; step < 10; step++) optimizer.minimize(() => x.square().sum(), false, [x]);
    return x.arraySync();
  });
  expect(ours).toEqual(theirs.map((value) => expect.closeTo(value, 4)));
});
