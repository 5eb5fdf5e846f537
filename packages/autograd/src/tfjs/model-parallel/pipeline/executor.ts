// Runs one rank's actions of any schedule.
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../../../adapter.js";
import { invalidArgument, show } from "../../../errors.js";
import type { PipelineAction } from "../../../pipeline/schedule.js";
import { checkFloatTensor } from "../../adapter.js";
import { vjp, type Vjp } from "../../tape.js";
import { alias, valuesOf } from "../../values.js";
import type { GradientFeed } from "./feed.js";
import type { StageTransfers } from "./stage-transfers.js";

/** The model and the microbatches of one step, as this rank sees them. */
export interface StepPlan {
  stages: number;
  transfers: StageTransfers;
  run(this: void, action: PipelineAction, inputs: tf.Tensor[]): tf.Tensor[];
  /** What enters a stage on this rank. */
  shapesInto(this: void, stage: number, microbatch: number): readonly Shape[];
}

function receiveInputs({ transfers, shapesInto }: StepPlan, action: PipelineAction): tf.Tensor[] {
  const { stage, microbatch } = action;
  return stage === 0 ? [] : transfers.receive(action, shapesInto(stage, microbatch));
}

function checkOutputs(stage: number, outputs: tf.Tensor[], due: readonly Shape[], why: string) {
  outputs.forEach(checkFloatTensor);
  const shapes = outputs.map(({ shape }) => shape);
  if (JSON.stringify(shapes) === JSON.stringify(due)) return;
  throw invalidArgument(`stage ${stage} gave shapes ${show(shapes)}, but ${why} ${show(due)}`);
}

function sendOutputs(
  { transfers, shapesInto }: StepPlan,
  action: PipelineAction,
  outputs: tf.Tensor[],
) {
  const { stage, microbatch } = action;
  checkOutputs(stage, outputs, shapesInto(stage + 1, microbatch), "on this rank the next takes");
  transfers.send({ ...action, stage: stage + 1 }, outputs);
}

function perform(
  { transfers }: StepPlan,
  actions: readonly PipelineAction[],
  act: (action: PipelineAction) => void,
): void {
  for (const action of actions) {
    transfers.settle(action);
    tf.tidy(() => act(action));
  }
  transfers.settle();
}

/** Runs only the forwards, and lends the last stage's outputs to `onOutputs`. */
export function infer(
  step: StepPlan,
  actions: readonly PipelineAction[],
  onOutputs: (microbatch: number, outputs: tf.Tensor[]) => void,
): void {
  const forwards = actions.filter(({ pass }) => pass === "forward");
  perform(step, forwards, (action) => {
    const outputs = step.run(action, receiveInputs(step, action));
    if (action.stage < step.stages - 1) sendOutputs(step, action, outputs);
    else onOutputs(action.microbatch, outputs);
  });
}

/** Gives the weighted sum of the losses, which is 0 away from the last stage, and feeds its gradients. */
export function train(
  step: StepPlan,
  actions: readonly PipelineAction[],
  weights: readonly number[],
  feed: GradientFeed,
): number {
  const { transfers, stages } = step;
  const inFlight = new Map<
    number,
    { pass: Vjp<tf.Tensor[]>; inputs: tf.Tensor[]; variables: tf.Variable[] }
  >();
  const keyOf = ({ stage, microbatch }: PipelineAction) => microbatch * stages + stage;
  let loss = 0;

  function forward(action: PipelineAction): void {
    const inputs = receiveInputs(step, action);
    const pass = vjp(() => step.run(action, inputs));
    const variables = pass.variables();
    // The pass keeps what it needs. Of its inputs and outputs, only ids and shapes outlive this action.
    inFlight.set(keyOf(action), { pass, inputs, variables });
    feed.expect(variables);
    if (action.stage < stages - 1) return sendOutputs(step, action, pass.value);
    checkOutputs(action.stage, pass.value, [[]], "as the last it must give one scalar loss,");
    loss += weights[action.microbatch]! * valuesOf(pass.value[0]!)[0]!;
  }

  function backward(action: PipelineAction): void {
    const { stage, microbatch } = action;
    const { pass, inputs, variables } = inFlight.get(keyOf(action))!;
    const dys =
      stage < stages - 1
        ? transfers.receive(action, step.shapesInto(stage + 1, microbatch))
        : [tf.scalar(weights[microbatch]!)];
    const dxs = inputs.map(({ shape }) => tf.zeros(shape));
    pass.stream(dys, [...inputs, ...variables], (index, gradient) => {
      if (index >= inputs.length) feed.give(variables[index - inputs.length]!, gradient);
      else if (gradient) dxs[index] = alias(gradient);
    });
    inFlight.delete(keyOf(action));
    if (stage > 0) transfers.send({ ...action, stage: stage - 1 }, dxs);
  }

  try {
    perform(step, actions, (action) => (action.pass === "forward" ? forward : backward)(action));
    return loss;
  } finally {
    for (const { pass } of inFlight.values()) pass.dispose();
  }
}
