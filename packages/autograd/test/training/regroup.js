// optimizer.regroup(). Sub-groups of three ranks stand for the groups that a job shrinks and grows into.
import assert from "node:assert/strict";
import { distributedOptimizer, syncBatchNormalization } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { onBackend, runChecksInScopes } from "../tfjs.js";
import { assertAsOneProcess, batchesOf, makeModel, rows, train, weightsOf } from "./fixtures.js";
import { ONE_PROCESS, OPTIMIZERS, OwnMomentum } from "./fixtures.js";

const trainOn = (group, model, optimizer, from, to) =>
  train(model, optimizer, batchesOf(group).slice(from, to));

const alone = (inner, model = makeModel(0)) => trainOn(ONE_PROCESS, model, inner, 0, 6);

/** Has this rank's next `method` with that label complete and then throw, as a loss can at its very end. */
function failAfter(group, method, label) {
  group[method] = (...args) => {
    const result = Object.getPrototypeOf(group)[method].apply(group, args);
    if (!args.at(-1)?.label?.startsWith(label)) return result;
    delete group[method];
    throw new Error("a loss");
  };
}

function checks(world, options) {
  const { rank } = world;
  const wrap = (inner, group, model) => distributedOptimizer(inner, group, { model, ...options });
  const everyone = () => world.newGroup([0, 1, 2]);

  /** The `members` take three steps. Then the others join, with other weights, for three more. */
  async function grow(members, makeInner, build = makeModel, beforeGrowing = () => {}) {
    const isMember = members.includes(rank);
    const [small, large] = [isMember && (await world.newGroup(members)), await everyone()];
    const model = build(isMember ? 0 : 9, small || large);
    const optimizer = wrap(makeInner(), small || large, model);
    if (isMember) {
      trainOn(small, model, optimizer, 0, 3);
      beforeGrowing(optimizer);
    }
    await optimizer.regroup(large);
    if (isMember) await small.close();
    assert.equal(optimizer.iterations, 3);
    return { model: trainOn(large, model, optimizer, 3, 6), optimizer };
  }

  const growing = Object.entries({ ...OPTIMIZERS, "a program's own": () => new OwnMomentum() });
  return {
    ...Object.fromEntries(
      growing.map(([name, makeInner]) => [
        `growing with ${name} trains as one process does`,
        async () => {
          for (const members of [[1, 2], [1]])
            assertAsOneProcess(world, (await grow(members, makeInner)).model, alone(makeInner()));
        },
      ]),
    ),
    async "a newcomer gets the settings that a schedule has reached"() {
      const slowDown = (optimizer) => (optimizer.learningRate = 0.001);
      const { optimizer } = await grow([0, 2], OPTIMIZERS.adam, makeModel, slowDown);
      assert.equal(optimizer.learningRate, 0.001);
    },
    async "synchronized batch normalization moves to the new group"() {
      const build = (seed, group) => {
        const layer = group ? syncBatchNormalization({ group }) : tf.layers.batchNormalization({});
        return makeModel(seed, { middle: [layer] });
      };
      const { model } = await grow([0, 1], OPTIMIZERS.momentum, build);
      assertAsOneProcess(world, model, alone(OPTIMIZERS.momentum(), build(0)), 1e-4);
    },
    async "so does a fitCallback that was made before"() {
      const [old, model] = [await everyone(), makeModel(0)];
      model.compile({ optimizer: tf.train.adam(), loss: "meanSquaredError" });
      const optimizer = wrap(model.optimizer, old, model);
      const callbacks = optimizer.fitCallback();
      optimizer.regroupSync(await everyone());
      await old.close();
      const { xs, ys } = rows([rank]);
      const { history } = await model.fit(xs, ys, { verbose: 0, callbacks });
      assert.equal(new Set(world.allGatherObjectSync(history.loss[0])).size, 1);
    },
    async "a survivor that missed the last update catches up"() {
      // Sharded slots would be beyond repair, which the next check covers.
      const makeInner = options.shardState ? OPTIMIZERS.sgd : OPTIMIZERS.adam;
      const [old, model] = [await everyone(), makeModel(0)];
      const optimizer = wrap(makeInner(), old, model);
      trainOn(old, model, optimizer, 0, 2);
      if (rank === 0) {
        if (options.shardState) failAfter(old, "allGatherSingleSync", "gradient bucket");
        else failAfter(old, "allReduceSync", "compare replicas");
        assert.throws(() => trainOn(old, model, optimizer, 2, 3), /a loss/);
      } else trainOn(old, model, optimizer, 2, 3);
      if (rank === 2) return;
      const survivors = await world.newGroup([0, 1]);
      await optimizer.regroup(survivors);
      assert.equal(optimizer.iterations, 3);
      trainOn(survivors, model, optimizer, 3, 6);
      assertAsOneProcess(survivors, model, alone(makeInner()));
    },
    async "a rank's slots are missed only if they were its share"() {
      const [old, model] = [await everyone(), makeModel(0)];
      const optimizer = wrap(OPTIMIZERS.adam(), old, model);
      trainOn(old, model, optimizer, 0, 2);
      if (rank === 1) return;
      const regrouping = optimizer.regroup(await world.newGroup([0, 2]));
      const refusal = { code: "ERR_DIST_UNSUPPORTED", message: /share .* lost .* loadCheckpoint/ };
      await (options.shardState ? assert.rejects(regrouping, refusal) : regrouping);
    },
    async "a regroup that fails part-way changes nothing, and another can follow"() {
      const [old, model] = [await everyone(), makeModel(0)];
      const optimizer = wrap(OPTIMIZERS.adam(), old, model);
      trainOn(old, model, optimizer, 0, 3);
      if (rank === 1) model.setWeights(makeModel(5).getWeights());
      const [before, doomed] = [weightsOf(model), await everyone()];
      failAfter(doomed, "broadcastSync", "optimizer state");
      assert.throws(() => optimizer.regroupSync(doomed), /a loss/);
      assert.deepEqual(weightsOf(model), before);
      await optimizer.regroup(world);
      assertAsOneProcess(world, trainOn(world, model, optimizer, 3, 6), alone(OPTIMIZERS.adam()));
    },
    async "a newcomer with another model is refused, and the members go on"() {
      const refusal = { code: "ERR_DIST_MISMATCH", ranks: [2], message: /the models differ/ };
      if (rank === 2)
        return assert.throws(
          () => wrap(tf.train.adam(), world, makeModel(0, { units: 3 })),
          refusal,
        );
      const [members, model] = [await world.newGroup([0, 1]), makeModel(0)];
      const optimizer = wrap(OPTIMIZERS.adam(), members, model);
      await assert.rejects(optimizer.regroup(world), refusal);
      trainOn(members, model, optimizer, 0, 6);
      assertAsOneProcess(members, model, alone(OPTIMIZERS.adam()));
    },
    async "regrouping leaks no tensor"() {
      const model = makeModel(0);
      const optimizer = wrap(OPTIMIZERS.adam(), world, model);
      trainOn(world, model, optimizer, 0, 1);
      const before = tf.memory().numTensors;
      await optimizer.regroup(await everyone());
      await optimizer.regroup(world);
      trainOn(world, model, optimizer, 1, 2);
      assert.equal(tf.memory().numTensors, before);
    },
    async "bad arguments are refused"() {
      const optimizer = wrap(new OwnMomentum(), world, makeModel(0));
      await assert.rejects(optimizer.regroup(null), /must be a ProcessGroup, but is null/);
      assert.throws(() => optimizer.regroupSync(world), /await regroup\(\)/);
    },
  };
}

export default ({ args: backend }) =>
  onBackend(backend, async (world) => [
    ...(await runChecksInScopes(checks(world, {}))),
    ...(await runChecksInScopes(checks(world, { shardState: true }), "sharded: ")),
  ]);

/** The last rank joins the others, and rank 0 is killed before it has passed its state on. */
export async function lossWhileJoining({ rank, size }) {
  await tf.setBackend("cpu");
  const join = rank === size - 1;
  const options = join ? { join } : { elastic: true, worldSize: size - 1 };
  let group = await initProcessGroup({ backend: glooTcp(), ...options });
  const model = makeModel(rank);
  const optimizer = distributedOptimizer(OPTIMIZERS.adam(), group, { model });
  if (!join) {
    trainOn(group, model, optimizer, 0, 3);
    group = await group.grow({ timeoutMs: 60_000 });
    if (rank === 0) process.kill(process.pid, "SIGKILL");
  }
  await assert.rejects(optimizer.regroup(group), { code: "ERR_DIST_PEER_LOST" });
  group = await group.shrink();
  await optimizer.regroup(group);
  trainOn(group, model, optimizer, optimizer.iterations, 6);
  assertAsOneProcess(group, model, alone(OPTIMIZERS.adam()));
  await group.close();
  return group.size;
}
