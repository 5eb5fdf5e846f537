// An actor: it plays cart-pole with the learner's latest policy, and sends it what happened.
//
//   npx rankwise run --multi-program examples/cart-pole/learner.py : --nproc-per-node 3 examples/cart-pole/actor.ts
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { LONGEST_EPISODE, hasFallen, push, start, type State } from "./environment.ts";

const LEARNER = 0;
/** A row of a rollout: the state, the action, whether the pole fell, and the episode's length if it ended. */
const ROW = 7;

const world = await initProcessGroup({ backend: glooTcp() });
const settings = new Int32Array(3);
await world.broadcast(settings, LEARNER);
const [hidden, steps, seed] = settings;

// Park and Miller's generator, so that a run can be repeated.
let drawn = 1 + ((1009 * seed + world.rank) % 0x7ffffffe);
const random = (): number => (drawn = (drawn * 48_271) % 0x7fffffff) / 0x7fffffff;

/** `Linear(4, hidden)`, tanh and `Linear(hidden, 1)`: each one's weights, and then its biases. */
const weights = new Float32Array(6 * hidden + 1);

function chanceOfRight(state: State): number {
  let logit = weights[6 * hidden];
  for (let unit = 0; unit < hidden; unit++) {
    const input = state.reduce(
      (sum, x, i) => sum + x * weights[4 * unit + i],
      weights[4 * hidden + unit],
    );
    logit += Math.tanh(input) * weights[5 * hidden + unit];
  }
  return 1 / (1 + Math.exp(-logit));
}

const rollout = new Float32Array(steps * ROW);
const isSolved = new Uint8Array(1);
let [state, age] = [start(random), 0];

while (!isSolved[0]) {
  await world.broadcast(weights, LEARNER, { label: "weights" });
  for (let step = 0; step < steps; step++) {
    const toTheRight = random() < chanceOfRight(state);
    const next = push(state, toTheRight);
    const isOver = ++age === LONGEST_EPISODE || hasFallen(next);
    rollout.set([...state, +toTheRight, +hasFallen(next), isOver ? age : 0], step * ROW);
    [state, age] = isOver ? [start(random), 0] : [next, age];
  }
  await world.send(rollout, LEARNER, { label: "rollout" });
  await world.broadcast(isSolved, LEARNER, { label: "solved" });
}
await world.close();
