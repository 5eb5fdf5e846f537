// The gradients of convolutions, with dilation, for every backend.
//
// A convolution and its two gradients are the three partial derivatives of one trilinear form,
// ⟨dy, x ∗ filter⟩. So the gradients of each are the other two, and derivatives of any order follow.
import * as tf from "@tensorflow/tfjs-core";
import { along, dilatedLength, type WindowAttrs } from "../geometry.js";
import { BACKEND } from "../heap.js";

/** The kernels of one kind of convolution. */
interface Family {
  readonly forward: string;
  readonly input: string;
  readonly filter: string;
}

const FAMILIES: readonly Family[] = [
  { forward: tf.Conv2D, input: tf.Conv2DBackpropInput, filter: tf.Conv2DBackpropFilter },
  { forward: tf.Conv3D, input: tf.Conv3DBackpropInputV2, filter: tf.Conv3DBackpropFilterV2 },
  {
    forward: tf.DepthwiseConv2dNative,
    input: tf.DepthwiseConv2dNativeBackpropInput,
    filter: tf.DepthwiseConv2dNativeBackpropFilter,
  },
];

const range = (length: number, at: (index: number) => number) =>
  tf.tensor1d(
    Array.from({ length }, (_, index) => at(index)),
    "int32",
  );

/** Puts `dilation - 1` zeros between the taps along an axis. */
function stuff(filter: tf.Tensor, dilation: number, axis: number): tf.Tensor {
  const taps = filter.shape[axis]!;
  const withZero = tf.concat([filter, tf.zeros(filter.shape.with(axis, 1))], axis);
  const sources = range(dilatedLength(taps, dilation), (i) => (i % dilation ? taps : i / dilation));
  return tf.gather(withZero, sources, axis);
}

/** Undoes `stuff`. */
function unstuff(filter: tf.Tensor, dilation: number, axis: number): tf.Tensor {
  const taps = Math.ceil(filter.shape[axis]! / dilation);
  return tf.gather(
    filter,
    range(taps, (i) => i * dilation),
    axis,
  );
}

/** The three operations of one convolution. */
function operationsOf(family: Family, attrs: WindowAttrs, rank: number) {
  const { strides, pad, dataFormat = rank === 4 ? "NHWC" : "NDHWC", dimRoundingMode } = attrs;
  const dilations = Array.from({ length: rank - 2 }, (_, axis) => along(attrs.dilations, axis));
  const run = (kernel: string, inputs: tf.NamedTensorMap, more: tf.NamedAttrMap): tf.Tensor => {
    const all = { strides, pad, dataFormat, dimRoundingMode, dilations, ...more };
    return tf.engine().runKernel(kernel, inputs, all as tf.NamedAttrMap);
  };
  const forward = (x: tf.Tensor, filter: tf.Tensor) => run(family.forward, { x, filter }, {});

  if (tf.getBackend() === BACKEND || dilations.every((dilation) => dilation === 1)) {
    return {
      forward,
      input: (dy: tf.Tensor, filter: tf.Tensor, inputShape: number[]) =>
        run(family.input, { dy, filter }, { inputShape }),
      filter: (x: tf.Tensor, dy: tf.Tensor, filterShape: number[]) =>
        run(family.filter, { x, dy }, { filterShape }),
    };
  }

  // The gradient kernels of other backends ignore dilation, so they get a filter stuffed with zeros.
  const undilated = { dilations: dilations.map(() => 1) };
  return {
    forward,
    input: (dy: tf.Tensor, filter: tf.Tensor, inputShape: number[]) =>
      run(
        family.input,
        { dy, filter: dilations.reduce(stuff, filter) },
        { ...undilated, inputShape },
      ),
    filter(x: tf.Tensor, dy: tf.Tensor, shape: number[]) {
      const filterShape = shape.map((taps, axis) => dilatedLength(taps, dilations[axis] ?? 1));
      return dilations.reduce(
        unstuff,
        run(family.filter, { x, dy }, { ...undilated, filterShape }),
      );
    },
  };
}

function gradientsOf(family: Family): tf.GradConfig[] {
  type Operations = ReturnType<typeof operationsOf>;
  type Rule = (
    of: Operations,
    upstream: tf.Tensor,
    a: tf.Tensor,
    b: tf.Tensor,
  ) => Record<string, () => tf.Tensor>;
  const config = (kernelName: string, inputsToSave: string[], rule: Rule): tf.GradConfig => ({
    kernelName,
    inputsToSave,
    gradFunc(upstream, [a, b], attrs) {
      const operations = operationsOf(family, attrs as unknown as WindowAttrs, a!.rank);
      return rule(operations, upstream as tf.Tensor, a!, b!);
    },
  });
  return [
    config(family.forward, ["x", "filter"], (of, dy, x, filter) => ({
      x: () => of.input(dy, filter, x.shape),
      filter: () => of.filter(x, dy, filter.shape),
    })),
    config(family.input, ["dy", "filter"], (of, x, dy, filter) => ({
      dy: () => of.forward(x, filter),
      filter: () => of.filter(x, dy, filter.shape),
    })),
    config(family.filter, ["x", "dy"], (of, filter, x, dy) => ({
      x: () => of.input(dy, filter, x.shape),
      dy: () => of.forward(x, filter),
    })),
  ];
}

export const convolutionGradients: readonly tf.GradConfig[] = FAMILIES.flatMap(gradientsOf);
