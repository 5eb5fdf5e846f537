// The gradients of resizing and cropping, which act on rows and on columns apart, and linearly. Each
// axis's matrix is what the forward pass makes of an identity matrix, so the two cannot disagree.
import * as tf from "@tensorflow/tfjs-core";
import type { Kernel } from "../kernel.js";

/** Resamples a one-pixel-wide image as the forward pass does the rows (0) or the columns (1). */
type Resample = (image: tf.Tensor4D, axis: 0 | 1) => tf.Tensor;

function pullBack(dy: tf.Tensor, imageShape: number[], resample: Resample): tf.Tensor {
  return ([0, 1] as const).reduce((gradient, axis) => {
    const [count, length, across, channels] = gradient.shape as [number, number, number, number];
    const source = imageShape[axis + 1]!;
    const identity = tf.reshape<tf.Rank.R4>(tf.eye(source), [1, source, 1, source]);
    const matrices = tf.squeeze(resample(identity, axis), [2]);
    const rows = tf.reshape(gradient, [count, length, across * channels]);
    const pulled = tf.matMul(matrices, rows, true, false);
    // Swapping the axes brings the columns to the front, and then the rows back.
    return tf.transpose(tf.reshape(pulled, [count, source, across, channels]), [0, 2, 1, 3]);
  }, dy);
}

/** The gradient kernel for `tf.image.resizeBilinear` or `resizeNearestNeighbor`. */
export const resizeGradient =
  (resize: typeof tf.image.resizeBilinear): Kernel<"images" | "dy", tf.ResizeBilinearAttrs> =>
  ({ images, dy }, { size, alignCorners, halfPixelCenters }) =>
    pullBack(dy, images.shape, (image, axis) =>
      resize(image, [size[axis], 1], alignCorners, halfPixelCenters),
    );

/** The gradient of a crop, which `layers.centerCrop` needs. The boxes still have no gradient. */
export const cropGradient: tf.GradConfig = {
  kernelName: tf.CropAndResize,
  inputsToSave: ["image", "boxes", "boxInd"],
  gradFunc: (dy, saved, attrs) => ({
    image() {
      const [{ shape }, boxes, sources] = saved as [tf.Tensor, tf.Tensor2D, tf.Tensor1D];
      const { cropSize, method } = attrs as unknown as tf.CropAndResizeAttrs;
      const crops = pullBack(dy as tf.Tensor, shape, (image, axis) => {
        const spans = boxes.arraySync().map((box) => [box[axis]!, 0, box[axis + 2]!, 0]);
        const size: [number, number] = [cropSize[axis], 1];
        return tf.image.cropAndResize(image, spans, tf.zerosLike(sources), size, method);
      });
      return tf.unsortedSegmentSum(crops, sources, shape[0]!);
    },
  }),
};
