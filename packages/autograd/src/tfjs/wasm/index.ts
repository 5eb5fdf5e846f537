// An opt-in repair of what keeps TensorFlow.js's wasm backend from training well.
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument } from "../../errors.js";
import { convolutionGradients } from "./gradients/convolution.js";
import { elementwiseGradients } from "./gradients/elementwise.js";
import { replaceFusedOperations } from "./gradients/fused.js";
import { matMulGradient } from "./gradients/mat-mul.js";
import { cropGradient, resizeGradient } from "./gradients/resampling.js";
import { BACKEND } from "./heap.js";
import { supplyKernel, wrapKernel } from "./kernel.js";
import { normalizingAnyAxis } from "./kernels/batch-norm.js";
import { convolutionFilterGradient, convolutionInputGradient } from "./kernels/convolution.js";
import { depthwiseFilterGradient, depthwiseInputGradient } from "./kernels/depthwise.js";
import { sharingData } from "./kernels/identity.js";
import { inAnyLayout } from "./kernels/layout.js";
import { broadcastingFirst, splittingBatches, transposingFirst } from "./kernels/mat-mul.js";
import { paddingExplicitly, type Convolution } from "./kernels/padding.js";
import { averagePoolGradient, maxPool, maxPoolGradient } from "./kernels/pooling.js";
import { unsortedSegmentSum } from "./kernels/segment-sum.js";
import { summingRows } from "./kernels/sum.js";
import { allowingEmpty } from "./kernels/transpose.js";

function patchForwardKernels(): void {
  // Each wrapper runs before those that are already on its kernel.
  wrapKernel(tf.BatchMatMul, splittingBatches);
  wrapKernel(tf.BatchMatMul, transposingFirst);
  wrapKernel(tf._FusedMatMul, transposingFirst);
  wrapKernel(tf.Conv2D, paddingExplicitly);
  wrapKernel(tf.Conv2D, (convolve: Convolution) => inAnyLayout(convolve, "images"));
  wrapKernel(tf.FusedConv2D, paddingExplicitly);
  wrapKernel(tf.DepthwiseConv2dNative, paddingExplicitly);
  wrapKernel(tf.FusedDepthwiseConv2D, paddingExplicitly);
  wrapKernel(tf.FusedBatchNorm, normalizingAnyAxis);
  wrapKernel(tf.Identity, sharingData);
  wrapKernel(tf.Sum, summingRows);
  wrapKernel(tf.Transpose, allowingEmpty);
  supplyKernel(tf.MaxPool3D, maxPool);
}

function patchGradientKernels(): void {
  supplyKernel(tf.Conv2DBackpropInput, inAnyLayout(convolutionInputGradient, "images"));
  supplyKernel(tf.Conv2DBackpropFilter, inAnyLayout(convolutionFilterGradient, "filter"));
  supplyKernel(tf.Conv3DBackpropInputV2, convolutionInputGradient);
  supplyKernel(tf.Conv3DBackpropFilterV2, convolutionFilterGradient);
  supplyKernel(tf.DepthwiseConv2dNativeBackpropInput, depthwiseInputGradient);
  supplyKernel(tf.DepthwiseConv2dNativeBackpropFilter, depthwiseFilterGradient);
  supplyKernel(tf.MaxPoolGrad, maxPoolGradient);
  supplyKernel(tf.MaxPool3DGrad, maxPoolGradient);
  supplyKernel(tf.AvgPoolGrad, averagePoolGradient);
  supplyKernel(tf.AvgPool3DGrad, averagePoolGradient);
  supplyKernel(tf.ResizeBilinearGrad, resizeGradient(tf.image.resizeBilinear));
  supplyKernel(tf.ResizeNearestNeighborGrad, resizeGradient(tf.image.resizeNearestNeighbor));
  supplyKernel(tf.UnsortedSegmentSum, unsortedSegmentSum);
}

/** Gradients are shared by all backends. */
function patchGradients(): void {
  const gradients = [
    matMulGradient,
    cropGradient,
    ...convolutionGradients,
    ...elementwiseGradients(),
  ];
  for (const gradient of gradients) tf.registerGradient(gradient);
  replaceFusedOperations();
  // The cpu backend gets these forward passes wrong in cases that only now have a gradient, and
  // that would train in silence.
  if (!tf.getKernel(tf.BatchMatMul, "cpu")) return;
  wrapKernel(tf.BatchMatMul, broadcastingFirst, "cpu");
  wrapKernel(tf.FusedBatchNorm, normalizingAnyAxis, "cpu");
}

let isPatched = false;

/**
 * Lets every standard layer train on the wasm backend, at speed, for the whole process. The gradients
 * that it mends, such as those of dilated convolutions and broadcast products, serve every backend.
 * Call it after importing the backend; again, it does nothing.
 */
export function patchWasmBackend(): void {
  if (!tf.getKernel(tf.Transpose, BACKEND)) {
    throw invalidArgument('import "@tensorflow/tfjs-backend-wasm" before patchWasmBackend()');
  }
  if (isPatched) return;
  isPatched = true;
  patchForwardKernels();
  patchGradientKernels();
  patchGradients();
}
