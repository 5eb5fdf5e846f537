// `CudaKernel`: a function that runs on a GPU, from CUDA C or PTX.
import type { TypedArray } from "@rankwise/core";
import { CudaStream, awaitQueuedIfShared, streamHandleOf } from "./cuda-stream.js";
import { CudaTensor, locate } from "./cuda-tensor.js";
import { invalidArgument } from "./errors.js";
import { describe, packArguments } from "./kernel/arguments.js";
import { deviceToCompileFor, deviceToLaunchOn, loadOn } from "./kernel/devices.js";
import { compileCuda } from "./kernel/nvrtc.js";
import { holdOwner } from "./kernel/owners.js";
import { isPtx, parametersOf } from "./kernel/ptx.js";
import type { Parameter } from "./kernel/ptx.js";
import { shapeOf } from "./kernel/shape.js";
import { withDriver } from "./libraries.js";
import { native } from "./native.js";
import type { KernelHandle } from "./native.js";

/** A size along x, or along x, y and z. Those left out are 1. */
export type LaunchSize = number | readonly [x: number, y?: number, z?: number];

export interface LaunchOptions {
  /** The number of blocks. */
  grid: LaunchSize;
  /** The number of threads in each block. */
  block: LaunchSize;
  /** The stream to queue the kernel on. */
  stream?: CudaStream | undefined;
  /** Each block's dynamic shared memory, up to 48 KiB. Defaults to 0. */
  sharedBytes?: number | undefined;
}

/** A tensor for a pointer, a number or bigint for a scalar, or a struct's bytes. */
export type KernelArgument = CudaTensor | number | bigint | TypedArray;

/** A function that runs on a GPU, to compute on `CudaTensor`s. */
export class CudaKernel {
  readonly name: string;
  /** The PTX that the driver is given. */
  readonly ptx: string;
  /** The kernel's name in the PTX. */
  readonly #entry: string;
  readonly #parameters: readonly Parameter[];
  readonly #offsets: Uint32Array;
  readonly #handles = new Map<number, KernelHandle>();

  private constructor(name: string, ptx: string, entry: string) {
    this.name = name;
    this.ptx = ptx;
    this.#entry = entry;
    this.#parameters = parametersOf(ptx, entry);
    this.#offsets = Uint32Array.from(this.#parameters, ({ offset }) => offset);
    Object.freeze(this);
  }

  /**
   * Compiles the kernel `name`, such as `"add"` or `"scale<float>"`, from CUDA C, which takes NVRTC,
   * or from PTX. It needs no GPU. With one, it may block until the kernels that are running end.
   */
  static compile(source: string, name: string): CudaKernel {
    for (const [what, value] of Object.entries({ source, name })) {
      if (typeof value === "string" && value !== "") continue;
      throw invalidArgument(
        `a kernel's ${what} must be a non-empty string, but is ${describe(value)}`,
      );
    }
    const device = deviceToCompileFor();
    const { ptx, entry } = isPtx(source)
      ? { ptx: source, entry: name }
      : compileCuda(source, name, device);
    const kernel = new CudaKernel(name, ptx, entry);
    // Loading can wait for all running kernels, and by the first launch one may be waiting for a peer.
    if (device !== undefined) kernel.#handleOn(device);
    return kernel;
  }

  /**
   * Queues the kernel and returns at once. It runs on the stream's GPU, or else the tensors'. Every
   * later use of those tensors waits for it.
   */
  launch(options: LaunchOptions, ...args: KernelArgument[]): void {
    if (typeof options !== "object" || options === null || options instanceof CudaTensor) {
      throw invalidArgument(`launch() takes { grid, block } first, but got ${describe(options)}`);
    }
    const { grid, block, stream, sharedBytes = 0, ...unknown } = options;
    for (const name in unknown) throw invalidArgument(`launch() has no option "${name}"`);
    if (stream !== undefined && !(stream instanceof CudaStream)) {
      throw invalidArgument(`stream must be a CudaStream, but is ${describe(stream)}`);
    }
    const shape = shapeOf(grid, block, sharedBytes);
    const parameters = packArguments(this.name, this.#parameters, args);
    const tensors = args.filter((argument) => argument instanceof CudaTensor);
    const allocations = tensors.map((tensor) => locate(tensor).memory);
    const memories = allocations.map((allocation) => allocation.handle);
    const streamHandle = stream && streamHandleOf(stream);
    const handle = this.#handleOn(deviceToLaunchOn(stream, tensors));
    withDriver(() => {
      native().launchKernel(handle, streamHandle, shape, parameters, this.#offsets, memories);
      allocations.forEach(holdOwner);
      if (stream) awaitQueuedIfShared(stream);
    });
  }

  #handleOn(device: number): KernelHandle {
    const handle = this.#handles.get(device) ?? loadOn(device, this.ptx, this.#entry);
    this.#handles.set(device, handle);
    return handle;
  }
}
