// Which weights a checkpoint holds, and under what names.
import type * as tf from "@tensorflow/tfjs-core";
import type { Piece } from "../../checkpoint/save.js";
import { invalidArgument } from "../../errors.js";
import { variablesOf, type Layer, type Model, type Weight } from "../data-parallel/model.js";
import type { Parameter } from "../model-parallel/parameter.js";

/** This rank's slice of a weight. */
export type NamedWeight = Pick<Parameter, "name" | "shape" | "offset" | "variable">;

/** A `LayerVariable`. Its id tells the order in which a layer made its weights. */
interface LayerWeight extends Weight {
  readonly id: number;
  readonly originalName: string;
}

const whole = (name: string, variable: tf.Variable): NamedWeight => ({
  name,
  shape: variable.shape,
  offset: variable.shape.map(() => 0),
  variable,
});

const leavesOf = ({ layers }: Pick<Layer, "layers">): Layer[] =>
  layers!.flatMap((layer) => (layer.layers ? leavesOf(layer) : [layer]));

/**
 * Names such as `layer0/kernel` count the layers that have weights. TensorFlow.js's own names depend on
 * what else the process has built, and the order of its lists on what is frozen.
 */
export function modelWeights(model: Model): NamedWeight[] {
  const layers = [...new Set(leavesOf(model))]
    .map((layer) =>
      [...(Reflect.get(layer, "weights") as LayerWeight[])].sort((a, b) => a.id - b.id),
    )
    .filter((weights) => weights.length > 0);
  return layers.flatMap((weights, layer) => {
    const names = weights.map(({ originalName }) => originalName.split("/").at(-1)!);
    return variablesOf(weights).map((variable, at) => {
      // A bidirectional layer has two of each.
      const earlier = names.slice(0, at).filter((name) => name === names[at]).length;
      return whole(`layer${layer}/${names[at]}${earlier > 0 ? `.${earlier}` : ""}`, variable);
    });
  });
}

export const isModelWeight = (tensorName: string): boolean => /^model\/layer\d+\//.test(tensorName);

/** Those of `variables` that `named` lacks, by their place among them. */
export function otherWeights(
  variables: readonly tf.Variable[],
  named: readonly NamedWeight[],
): NamedWeight[] {
  const known = new Set(named.map(({ variable }) => variable));
  const others = [...new Set(variables)].filter((variable) => !known.has(variable));
  return others.map((variable, index) => whole(`variable${index}`, variable));
}

export const isOtherWeight = (tensorName: string): boolean =>
  /^model\/variable\d+$/.test(tensorName);

/** The name of a weight's tensor, or of what an optimizer keeps for it. */
export const tensorName = ({ name }: NamedWeight, kind?: string): string =>
  kind === undefined ? `model/${name}` : `optimizer/${kind}/${name}`;

export function pieceOf(
  weight: NamedWeight,
  kind: string | undefined,
  values: Float32Array,
): Piece {
  const { shape: denseShape, offset, variable } = weight;
  return { name: tensorName(weight, kind), denseShape, offset, shape: variable.shape, values };
}

/** The format has only float32, which holds the likes of a step counter exactly. */
export function readWeight(weight: NamedWeight): Piece {
  const own = weight.variable.dataSync();
  const values = own instanceof Float32Array ? own : Float32Array.from(own);
  if (values === own || own.every((value, i) => value === values[i]))
    return pieceOf(weight, undefined, values);
  throw invalidArgument(
    `"${weight.variable.name}" has a value that float32 cannot hold: put it in the metadata`,
  );
}
