// Compiles CUDA C to PTX with NVRTC.
import { DistError } from "@rankwise/core";
import { invalidArgument, messageOf } from "../errors.js";
import { loadLibrary } from "../libraries.js";
import { native } from "../native.js";
import { NVRTC } from "../search-paths.js";

const dotted = (capability: number): string => (capability / 10).toFixed(1);

/** The newest that the GPU can run. A GPU runs the PTX of any older architecture. */
export function architectureFor(capability: number, architectures: Int32Array): number {
  const architecture = architectures.findLast((known) => known <= capability);
  if (architecture !== undefined) return architecture;
  throw new Error(
    `this NVRTC compiles for compute capability ${dotted(architectures[0]!)} or later, but the GPU's ` +
      `is ${dotted(capability)}. Set ${NVRTC.variable} to the path of an older NVRTC`,
  );
}

/** `entry` is the PTX's name for the kernel. With no `device`, NVRTC picks an architecture. */
export function compileCuda(
  source: string,
  name: string,
  device: number | undefined,
): { ptx: string; entry: string } {
  try {
    const addon = native();
    const architectures = loadLibrary(NVRTC, (path) => addon.openNvrtc(path));
    if (device === undefined) return addon.compileCuda(source, name);
    const architecture = architectureFor(addon.computeCapability(device), architectures);
    return addon.compileCuda(source, name, architecture);
  } catch (cause) {
    if (cause instanceof RangeError) {
      throw invalidArgument(`the kernel ${name} does not compile:\n${cause.message.trimEnd()}`);
    }
    throw new DistError("ERR_DIST_BACKEND", messageOf(cause), { cause });
  }
}
