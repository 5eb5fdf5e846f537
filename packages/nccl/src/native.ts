// The addon's functions, and its loading at first use.
import { addonLoader } from "@rankwise/core/backend";
import type { SignalCounter } from "@rankwise/core/backend";

/** A share in some device memory, given up by `dispose` or by garbage collection. */
export type MemoryHandle = object & { readonly brand: unique symbol };

export interface Memory {
  readonly handle: MemoryHandle;
  readonly address: bigint;
  readonly deviceIndex: number;
}

export interface LateJob {
  readonly job: number;
  readonly sequence: number;
  readonly timeoutMs: number;
  readonly ageMs: number;
  /** Those on which it is not finished. */
  readonly lanes: readonly number[];
}

/** The job that settles once its group has closed. */
export const CLOSING_JOB = 0;

/** A `group` is a number that any thread can use, from `createGroup` until `destroyGroup`. */
interface Addon extends SignalCounter {
  /** Gives the number of devices. */
  openDriver(): number;
  /** Gives the version code. The first library that opens stays for the life of the process. */
  openNccl(path: string): number;
  uniqueId(): Uint8Array;

  allocate(device: number, bytes: number, zeroed: boolean): Memory;
  /** Throws a RangeError if those bytes are not plain device memory. */
  wrap(address: bigint, bytes: number, stream: bigint | undefined): Memory;
  dispose(handle: MemoryHandle): void;
  upload(handle: MemoryHandle, offset: number, source: ArrayBufferView, bytes: number): void;
  download(handle: MemoryHandle, offset: number, target: ArrayBufferView, bytes: number): void;

  createGroup(device: number, onSettled: (job: number) => void): number;
  destroyGroup(group: number): void;
  /** Whether the event loop waits for `onSettled`. */
  keepAlive(group: number, alive: boolean): void;
  /** False if the group has failed. It holds the host arrays' memory until `wait` gives the outcome. */
  submit(group: number, program: Float64Array, regions: readonly object[]): boolean;
  /** Blocks for a short while at most. Once the job has settled, it says once whether it succeeded. */
  wait(group: number, job: number): boolean | undefined;
  /** Lets a gated job succeed. */
  approve(group: number, job: number): void;
  openLane(group: number, lane: number, id: Uint8Array, rank: number, size: number): void;
  /** Takes over what the failed group `predecessor` keeps of its communicator for collectives. */
  inherit(group: number, predecessor: number): void;
  /** Whether NCCL can shrink what was inherited. Nothing, while its kernels are being ended. */
  canShrink(group: number): boolean | undefined;
  /** Opens the collective lane from what was inherited. Ranks are the predecessor's. */
  shrinkLane(group: number, lostRanks: Int32Array): void;
  /** Jobs succeed only while this is called often, with the peers' messages read in between. */
  renewLease(group: number): void;
  /** No job is taken or succeeds after it. `keepsRemains` is for a later `inherit`. */
  fail(group: number, failure: string, keepsRemains: boolean): void;
  /** Ends the kernels, and then all jobs. */
  abortLanes(group: number): void;
  failure(group: number): string | undefined;
  /** Frees everything in the background, and then settles `CLOSING_JOB`. */
  close(group: number): void;

  isIdle(group: number): boolean;
  /** The mark of the last job that has finished on the lane. */
  finishedOn(group: number, lane: number): number;
  /** An error of CUDA's or NCCL's that has halted the group's jobs. */
  fault(group: number): string | undefined;
  overdue(group: number): LateJob | undefined;
  /** A job that has now waited long, unless one of its kind that was given before still waits. */
  newlySlow(group: number): LateJob | undefined;
}

export const native = addonLoader<Addon>(
  new URL("..", import.meta.url),
  "rankwise_nccl",
  (problem, cause) => new Error(`@rankwise/nccl ${problem}`, { cause }),
);
