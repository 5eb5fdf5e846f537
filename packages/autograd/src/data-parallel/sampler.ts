// Deals a data set out to the ranks, so that all take the same steps and no sample is repeated.
import { checkInteger, checkNoOtherOptions, invalidArgument } from "../errors.js";
import { mix } from "../random.js";
import { warn } from "../warn.js";
import { recordEpoch, recordSampler } from "./sampler-settings.js";

export interface SamplerOptions {
  /** The number of samples in the data set. */
  length: number;
  /** Samples per step over all ranks together. */
  batchSize: number;
  /** Must be the same on every rank. Defaults to 0. */
  seed?: number | undefined;
  /** Defaults to true. */
  shuffle?: boolean | undefined;
  /** Whether to leave out a last batch that is not full. Defaults to false. */
  dropLast?: boolean | undefined;
}

export interface Sampler {
  /** Steps per epoch, the same on every rank. */
  readonly steps: number;
  /** The indices of this rank's samples for each step of an epoch. None is empty. */
  batches(epoch: number): Int32Array[];
}

const GOLDEN_RATIO = 0x9e3779b9;

function shuffleInPlace(order: Int32Array, seed: number, epoch: number): void {
  let state = mix(mix(seed ^ mix(seed / 2 ** 32)) + epoch);
  for (let i = order.length - 1; i > 0; i--) {
    state = (state + GOLDEN_RATIO) >>> 0;
    const j = Math.floor(((mix(state) >>> 0) / 2 ** 32) * (i + 1));
    [order[i], order[j]] = [order[j]!, order[i]!];
  }
}

/** Shares each batch out among the ranks, without communicating: `seed` and `epoch` fix the order. */
export function distributedSampler(
  group: { readonly rank: number; readonly size: number },
  { length, batchSize, seed = 0, shuffle = true, dropLast = false, ...others }: SamplerOptions,
): Sampler {
  const { rank, size } = group;
  checkNoOtherOptions("distributedSampler", others);
  checkInteger("seed", seed, 0);
  for (const [name, samples] of Object.entries({ length, batchSize })) {
    checkInteger(name, samples, 1);
    if (samples < size) {
      throw invalidArgument(`${name} is ${samples}, which leaves some of ${size} ranks no sample`);
    }
  }
  const left = dropLast ? 0 : length % batchSize;
  // A remainder too small to give every rank a sample joins the batch before it.
  const steps = Math.floor(length / batchSize) + (left >= size ? 1 : 0);
  if (steps === 0) {
    warn(
      `distributedSampler gives no steps: length ${length} is less than batchSize ${batchSize}, ` +
        "and dropLast leaves out that only batch",
    );
  }
  const settings = {
    length,
    batchSize,
    shuffle: Boolean(shuffle),
    dropLast: Boolean(dropLast),
    ...(shuffle && { seed }),
  };
  recordSampler(group, settings);

  function batches(epoch: number): Int32Array[] {
    checkInteger("epoch", epoch, 0);
    const order = Int32Array.from({ length }, (_, index) => index);
    if (shuffle) {
      shuffleInPlace(order, seed, epoch);
      recordEpoch(group, settings, epoch);
    }
    return Array.from({ length: steps }, (_, step) => {
      const start = step * batchSize;
      const count = step === steps - 1 && left > 0 ? length - start : batchSize;
      const boundary = (before: number) => start + Math.ceil((before * count) / size);
      return order.slice(boundary(rank), boundary(rank + 1));
    });
  }
  return { steps, batches };
}
