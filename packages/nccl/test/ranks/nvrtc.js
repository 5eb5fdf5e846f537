// Compiles CUDA C with the real NVRTC.
import { readFileSync } from "node:fs";
import { CudaKernel, CudaTensor } from "@rankwise/nccl";
import { outcome } from "./helpers.js";

const SAMPLES = readFileSync(new URL("../kernels/samples.cu", import.meta.url), "utf8");

/** The kernel's PTX, or the error. */
export async function compile({ args: { source = SAMPLES, name = "saxpy" } }) {
  let ptx;
  const result = await outcome(() => ({ ptx } = CudaKernel.compile(source, name)));
  return ptx ?? result;
}

export function launchSamples() {
  /** Gives the last tensor's elements afterwards. */
  function launch(name, options, ...args) {
    CudaKernel.compile(SAMPLES, name).launch({ grid: 1, block: 3, ...options }, ...args);
    return [...args.findLast((argument) => argument instanceof CudaTensor).download()];
  }
  const counting = (Type) => CudaTensor.from(Type.of(1, 2, 3));
  const zeros = (length) => CudaTensor.zeros("int32", length);
  const [x, y] = [counting(Float32Array), counting(Float32Array)];
  return {
    saxpy: launch("saxpy", { grid: 2, block: 2 }, 0.5, x, y, 3),
    float: launch("scale<float>", {}, counting(Float32Array), 2),
    double: launch("scale<double>", {}, counting(Float64Array), 0.1),
    int: launch("scale<int>", {}, counting(Int32Array), -2),
    plot: launch("geometry::plot", { block: 1 }, Int32Array.of(3, 1), -5, zeros(1)),
    locate: launch("locate", { grid: [1, 2], block: [2, 1, 2] }, zeros(8)),
  };
}
