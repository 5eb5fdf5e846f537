// The small model of the checkpoint tests. `fixtures/version-1` holds it, so it must not change.
import { Parameter } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";

/** By name: the dense shape, the axis that tp splits, and the stages that hold it. */
export const WEIGHTS = {
  embedding: { shape: [5, 2], axis: 0, stages: [0, 1] },
  columns: { shape: [2, 4], axis: 1, stages: [0] },
  cube: { shape: [2, 5, 2], axis: 1, stages: [1] },
  bias: { shape: [3], stages: [1] },
  gain: { shape: [], stages: [0] },
};

/** 1, 2, 3 and so on. */
export const counting = (shape) => tf.range(1, tf.util.sizeFromShape(shape) + 1).reshape(shape);

/** This rank's parameters, all zeros. */
export const newParameters = ({ pp, tp }) =>
  Object.entries(WEIGHTS)
    .filter(([, { stages }]) => stages.some((stage) => stage % pp.size === pp.rank))
    .map(([name, { shape, axis }]) => {
      const split = axis === undefined ? undefined : { group: tp, axis };
      return new Parameter({ name, shape, split });
    });

export const newState = (mesh, optimizer = tf.train.adam(0.5, 0.5, 0.75, 1e-8)) => ({
  parameters: newParameters(mesh),
  optimizer,
});

/** A step whose gradient is the weight itself. */
export const update = ({ parameters, optimizer }) =>
  optimizer.applyGradients(
    parameters.map(({ variable }) => ({ name: variable.name, tensor: variable })),
  );

/** After one step from counting weights. With the default Adam, see `expectedTensors`. */
export function trainedState(mesh, optimizer) {
  const state = newState(mesh, optimizer);
  for (const parameter of state.parameters) parameter.load(counting(parameter.shape));
  update(state);
  return state;
}

/** Adam's first step moves each weight by the learning rate. */
export const expectedTensors = () =>
  Object.fromEntries(
    Object.entries(WEIGHTS).flatMap(([name, { shape }]) => [
      [`model/${name}`, counting(shape).sub(0.5).arraySync()],
      [`optimizer/m/${name}`, counting(shape).mul(0.5).arraySync()],
      [`optimizer/v/${name}`, counting(shape).square().mul(0.25).arraySync()],
    ]),
  );

export const denseWeights = ({ parameters }) =>
  Object.fromEntries(parameters.map((own) => [own.name, own.gather().arraySync()]));
