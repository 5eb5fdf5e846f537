// Which GPU a kernel is for, and its loading there.
import type { CudaStream } from "../cuda-stream.js";
import { onDevice } from "../cuda-tensor.js";
import type { CudaTensor } from "../cuda-tensor.js";
import { invalidArgument, messageOf } from "../errors.js";
import { defaultDevice } from "../libraries.js";
import { native } from "../native.js";
import type { KernelHandle } from "../native.js";
import { NVRTC } from "../search-paths.js";

const INVALID_PTX = /CUDA error 218\b/;
const UNSUPPORTED_PTX_VERSION = /CUDA error 222\b/;

/** The default GPU, if there is one. If not, it is for a launch to say why. */
export function deviceToCompileFor(): number | undefined {
  const device = defaultDevice();
  try {
    return device < native().openDriver() ? device : undefined;
  } catch {
    return undefined;
  }
}

export function deviceToLaunchOn(stream: CudaStream | undefined, tensors: CudaTensor[]): number {
  const device = (stream ?? tensors[0])?.deviceIndex ?? defaultDevice();
  const stray = tensors.find(({ deviceIndex }) => deviceIndex !== device);
  if (!stray) return device;
  throw invalidArgument(
    `a kernel runs on one GPU, but its ${stream ? "stream" : "first tensor"} is on GPU ${device} ` +
      `and a tensor is on GPU ${stray.deviceIndex}`,
  );
}

function explain(cause: unknown, device: number): unknown {
  const message = messageOf(cause);
  if (INVALID_PTX.test(message)) {
    return invalidArgument(
      `GPU ${device} refuses the kernel's PTX (${message}). It has a mistake, which ptxas will ` +
        "name, or its .target is newer than the GPU",
    );
  }
  if (!UNSUPPORTED_PTX_VERSION.test(message)) return cause;
  return new Error(
    `the CUDA driver is older than the NVRTC or other compiler that wrote the kernel's PTX ` +
      `(${message}). Update the driver, or set ${NVRTC.variable} to an NVRTC no newer than the ` +
      "CUDA version that nvidia-smi shows. In your own PTX, lower the .version",
    { cause },
  );
}

export function loadOn(device: number, ptx: string, entry: string): KernelHandle {
  return onDevice({ device }, () => {
    try {
      return native().loadKernel(device, ptx, entry);
    } catch (cause) {
      throw explain(cause, device);
    }
  });
}
