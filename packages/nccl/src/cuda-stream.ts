// `CudaStream`: an order for calls and kernels on a GPU.
import { inspect } from "node:util";
import type { DeviceStream } from "@rankwise/core";
import { checkPointer, onDevice } from "./cuda-tensor.js";
import type { DeviceOptions } from "./cuda-tensor.js";
import { invalidArgument } from "./errors.js";
import { withDriver } from "./libraries.js";
import { native } from "./native.js";
import type { StreamHandle } from "./native.js";

export interface WrapStreamOptions extends DeviceOptions {
  /** A `cudaStream_t`, `0n` being the default stream. */
  handle: bigint;
}

const PER_THREAD_STREAM = 2n;

/** The options of `wrap`, as they reach the constructor. */
const wrapped = new WeakMap<object, bigint>();

/** The addon's stream, for this package's own use. It refuses a disposed one. */
export let streamHandleOf: (stream: CudaStream) => StreamHandle;

/** Another library can add work to its stream at any time, so ours must be there when a call returns. */
export let awaitQueuedIfShared: (stream: DeviceStream) => void;

/** Calls and kernels that are given it run on the GPU one after another, with no wait on the host. */
export class CudaStream implements DeviceStream, Disposable {
  readonly device = "cuda";
  readonly deviceIndex: number;
  readonly #handle: StreamHandle;
  readonly #isShared: boolean;
  #disposed = false;

  static {
    streamHandleOf = (stream) => {
      if (stream.#disposed) throw invalidArgument("the CudaStream has been disposed of");
      return stream.#handle;
    };
    awaitQueuedIfShared = (stream) => {
      if (#isShared in stream && stream.#isShared) stream.#awaitQueued();
    };
  }

  /** A new stream, which does not wait for CUDA's default stream, nor that for it. */
  constructor(options: DeviceOptions = {}) {
    if (typeof options !== "object" || options === null) {
      throw invalidArgument(`CudaStream takes an options object, but got ${inspect(options)}`);
    }
    for (const name in options) {
      if (name !== "device") throw invalidArgument(`CudaStream has no option "${name}"`);
    }
    const handle = wrapped.get(options);
    this.#isShared = handle !== undefined;
    [this.deviceIndex, this.#handle] = onDevice(options, (index) => [
      index,
      handle === undefined ? native().createStream(index) : wrapStream(index, handle),
    ]);
    Object.freeze(this);
  }

  /** Another library's stream, which stays that library's to destroy. */
  static wrap(options: WrapStreamOptions): CudaStream {
    const { handle, ...own } = options ?? {};
    checkPointer("handle", handle);
    if (handle === PER_THREAD_STREAM) {
      throw invalidArgument(
        "the per-thread stream cannot be wrapped, since other threads launch too",
      );
    }
    wrapped.set(own, handle);
    return new CudaStream(own);
  }

  /** Blocks until all that it has been given is done. A call's own error is its Promise's to give. */
  synchronize(): void {
    withDriver(() => {
      this.#awaitQueued();
      native().synchronize(this.#handle);
    });
  }

  /** Ends its use, but not the work that it has. Garbage collection does the same, only later. */
  dispose(): void {
    this.#disposed = true;
    native().disposeStream(this.#handle);
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #awaitQueued(): void {
    while (!native().awaitQueued(streamHandleOf(this))) continue;
  }
}

function wrapStream(device: number, handle: bigint): StreamHandle {
  try {
    return native().wrapStream(device, handle);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalidArgument(`0x${handle.toString(16)} is no stream of GPU ${device}`);
  }
}

/** The addon's stream for a call of a group on that device. */
export function streamFor(stream: DeviceStream, device: number): StreamHandle {
  if (!(stream instanceof CudaStream)) {
    throw invalidArgument("a stream on cuda must be a CudaStream: see CudaStream.wrap");
  }
  if (stream.deviceIndex !== device) {
    throw invalidArgument(
      `the stream is on GPU ${stream.deviceIndex}, but this rank's group is on GPU ${device}. ` +
        "Pass the same { device } to nccl() and to CudaStream",
    );
  }
  return streamHandleOf(stream);
}
