// The ranks of the jax-js test.
import assert from "node:assert/strict";
import { defaultDevice, grad, init, numpy as np, tree } from "@jax-js/jax";
import { averageGradients } from "@rankwise/autograd/jax";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { assertClose, runChecks } from "../checks.js";

const SHARDS = [[0, 1, 2], [3], [4, 5]];

/** The parameters after some steps of gradient descent on `rows`. */
function train(dtype, rows, average) {
  const array = (values) => np.array(values, { dtype });
  const loss = ({ layers: [first, second], bias }) => {
    const xs = array(rows.map((row) => [Math.sin(row), Math.cos(2 * row)]));
    const ys = array(rows.map((row) => [row / 5]));
    return np
      .square(
        np
          .matmul(np.tanh(np.matmul(xs, first)), second)
          .add(bias)
          .sub(ys),
      )
      .mean();
  };
  let parameters = {
    layers: [
      array([
        [0.1, 0.2],
        [-0.3, 0.4],
      ]),
      array([[0.5], [-0.6]]),
    ],
    bias: array(0),
  };
  for (let step = 0; step < 5; step++) {
    const gradients = average(grad(loss)(tree.ref(parameters)));
    parameters = tree.map(
      (parameter, gradient) => parameter.sub(gradient.mul(0.25)),
      parameters,
      gradients,
    );
  }
  return tree.leaves(parameters).map((leaf) => leaf.dataSync());
}

function checks(world) {
  const rows = SHARDS[world.rank];
  const asOneProcess = (dtype, tolerance) => () => {
    const weights = train(dtype, rows, (own) =>
      averageGradients(world, own, { samples: rows.length }),
    );
    for (const other of world.allGatherObjectSync(weights)) assert.deepEqual(other, weights);
    assertClose(
      weights,
      train(dtype, SHARDS.flat(), (own) => own),
      tolerance,
    );
  };
  return {
    "float32 training is that of one process": asOneProcess(np.float32, 1e-5),
    "float64 training is that of one process": asOneProcess(np.float64, 1e-12),
    "it consumes its argument, and keeps each leaf's shape and dtype"() {
      const leaves = [np.float32, np.float64].map((dtype) => np.array([[world.rank]], { dtype }));
      const means = averageGradients(world, [leaves[0].ref, leaves[1]]);
      assert.deepEqual(
        leaves.map((leaf) => leaf.refCount),
        [1, 0],
      );
      assert.deepEqual(leaves[0].js(), [[world.rank]]);
      assert.deepEqual(
        means.map((mean) => [mean.dtype, mean.js()]),
        [
          ["float32", [[1]]],
          ["float64", [[1]]],
        ],
      );
    },
    "trees that differ are refused, naming the leaf"() {
      const odd = world.rank === 1;
      const [a, b] = [() => np.zeros([2]), () => np.zeros([odd ? 3 : 2])];
      assert.throws(() => averageGradients(world, { layers: [{ w: a(), b: b() }] }), {
        code: "ERR_DIST_MISMATCH",
        message: /"gradients.layers.0.b" \(float32 \[3\]\) on rank 1/,
      });
      const reordered = odd ? { y: a(), x: a() } : { x: a(), y: a() };
      assert.throws(() => averageGradients(world, reordered), /"gradients.x" .* but "gradients.y"/);
      assert.throws(() => averageGradients(world, [np.arange(2)]), /float32 or float64/);
      assert.throws(() => averageGradients(world, [1]), /expected a jax-js array/);
    },
  };
}

await init("wasm");
const world = await initProcessGroup({ backend: glooTcp(), timeoutMs: 60_000 });
const results = [];
for (const device of ["wasm", "cpu"]) {
  defaultDevice(device);
  results.push(...(await runChecks(checks(world), `${device}: `)));
}
const all = await world.gatherObject(results, 0);
if (all) console.log(JSON.stringify({ all }));
await world.close();
