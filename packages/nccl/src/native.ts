// The addon's functions, and its loading at first use.
import { addonLoader, packageFile } from "@rankwise/core/backend";

/** A share in some device memory, given up by `dispose` or by garbage collection. */
export type MemoryHandle = object & { readonly brand: unique symbol };

export interface Memory {
  readonly handle: MemoryHandle;
  readonly address: bigint;
  readonly deviceIndex: number;
}

/** A group's `rankwise_data_plane`. */
export type DataPlane = object & { readonly brand: unique symbol };

/** A share in a stream, given up by `disposeStream` or by garbage collection. */
export type StreamHandle = object & { readonly brand: unique symbol };

/** A kernel that is loaded on one device. */
export type KernelHandle = object & { readonly brand: unique symbol };

interface Addon {
  /** Gives the number of devices. */
  openDriver(): number;
  /** Gives the version code. The first library that opens stays for the life of the process. */
  openNccl(path: string): number;
  /** Likewise. Gives the compute capabilities that it can compile for, in ascending order. */
  openNvrtc(path: string): Int32Array;
  /** `entry` is the PTX's name for `name`. Throws a RangeError of NVRTC's log if the source is wrong. */
  compileCuda(source: string, name: string, architecture?: number): { ptx: string; entry: string };

  allocate(device: number, bytes: number, zeroed: boolean): Memory;
  /** Throws a RangeError if those bytes are not plain device memory. */
  wrap(address: bigint, bytes: number, stream: bigint | undefined): Memory;
  dispose(handle: MemoryHandle): void;
  /** Whether a kernel that was given the memory has yet to end. It may be asked after `dispose`. */
  hasPendingKernel(handle: MemoryHandle): boolean;
  upload(handle: MemoryHandle, offset: number, source: ArrayBufferView, bytes: number): void;
  download(handle: MemoryHandle, offset: number, target: ArrayBufferView, bytes: number): void;

  createStream(device: number): StreamHandle;
  /** Throws a RangeError if it is no stream of that device. */
  wrapStream(device: number, handle: bigint): StreamHandle;
  disposeStream(stream: StreamHandle): void;
  /** Waits a moment for all that was given the stream to be on it, and gives whether it is. */
  awaitQueued(stream: StreamHandle): boolean;
  /** Waits for what is on the stream. */
  synchronize(stream: StreamHandle): void;

  /** 90 for version 9.0. */
  computeCapability(device: number): number;
  loadKernel(device: number, ptx: string, name: string): KernelHandle;
  /**
   * `shape` is the grid, the block and the bytes of shared memory. `offsets` says where each
   * parameter starts. The `memories` are held until the kernel ends, and their later uses wait for it.
   */
  launchKernel(
    kernel: KernelHandle,
    stream: StreamHandle | undefined,
    shape: Uint32Array,
    parameters: Uint8Array,
    offsets: Uint32Array,
    memories: readonly MemoryHandle[],
  ): void;

  /** With a `heartbeatTimeoutMs` of 0, the control plane keeps its own. */
  createGroup(
    device: number,
    rank: number,
    size: number,
    checkCalls: boolean,
    heartbeatTimeoutMs: number,
  ): DataPlane;
  /** Gives a job for the control plane to start next. That is what holds its host arrays' memory. */
  prepare(
    group: DataPlane,
    program: Float64Array,
    regions: readonly object[],
    stream: StreamHandle | undefined,
  ): number;
  /** Starts `ncclCommSplit` if it can, and gives a number for `inheritSplit`. */
  split(group: DataPlane, color: number | undefined, key: number): number;
  inheritSplit(group: DataPlane, parent: DataPlane, split: number): void;
  /** Takes over what a failed group keeps of its communicator. Ranks are the predecessor's. */
  inheritRevoked(group: DataPlane, predecessor: DataPlane, lostRanks: Int32Array): void;
}

export const native = addonLoader<Addon>(
  () => packageFile("@rankwise/nccl", import.meta.url, "."),
  "rankwise_nccl",
  (problem, cause) => new Error(`@rankwise/nccl ${problem}`, { cause }),
);
